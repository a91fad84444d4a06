// Package verify has the writes that gh safe can make, one file to a kind. Each
// says what to capture, what to send, and how to recognise the result afterwards.
// Package protocol does the rest, the same way for all of them.
package verify
