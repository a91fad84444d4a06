// Package verify has the writes that gh safe can make, with one file for each kind. Each
// kind says what to capture, what to send, and how to recognise the result afterwards.
// Package protocol does the rest, in the same way for all of them.
//
// To capture a target is to read its present state from GitHub with a live query. A
// round is the period in which the same text counts as a repeat; see roundStart.
package verify
