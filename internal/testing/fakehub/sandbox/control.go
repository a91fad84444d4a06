package main

// The hub command is this program under another name. It hands its arguments
// to the sandbox that started it, over a socket that only this user can reach.

import (
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"gh-safe/internal/testing/fakehub/scenario"
)

const socketVariable = "HUB_SOCKET"

type answer struct{ Output, Error string }

func serveHub(socket string, s *scenario.Scenario) (stop func(), err error) {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_ = gob.NewEncoder(conn).Encode(run(conn, s))
			_ = conn.Close()
		}
	}()
	return func() { _ = listener.Close() }, nil
}

func run(conn net.Conn, s *scenario.Scenario) answer {
	var (
		args   []string
		output strings.Builder
	)
	err := gob.NewDecoder(conn).Decode(&args)
	if err == nil {
		err = s.Run(args, &output)
	}
	if err != nil {
		return answer{Error: err.Error()}
	}
	return answer{Output: output.String()}
}

func callHub(args []string) error {
	conn, err := net.Dial("unix", os.Getenv(socketVariable))
	if err != nil {
		return fmt.Errorf("not in a sandbox: %w", err)
	}
	defer func() { _ = conn.Close() }()
	if err := gob.NewEncoder(conn).Encode(args); err != nil {
		return err
	}
	var got answer
	if err := gob.NewDecoder(conn).Decode(&got); err != nil {
		return err
	}
	if got.Error != "" {
		return errors.New(got.Error)
	}
	fmt.Print(got.Output)
	return nil
}
