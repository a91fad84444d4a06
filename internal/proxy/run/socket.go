package run

import (
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/cli/go-gh/v2/pkg/config"
	"go.yaml.in/yaml/v3"

	"gh-safe/internal/ghconfig"
	"gh-safe/internal/proxy"
)

const socketSetting = "http_unix_socket"

// socketEnv deals with gh's http_unix_socket, which makes gh ignore HTTPS_PROXY.
// The command gets a copy of gh's settings that names a socket of ours, and that
// socket leads through the judge to the original one.
func (s *session) socketEnv() ([]string, error) {
	original, _ := ghconfig.Get(socketSetting)
	if original == "" {
		return nil, nil
	}
	socket, dir := filepath.Join(s.dir, "gh.sock"), filepath.Join(s.dir, "gh")
	listener, err := net.Listen("unix", socket)
	if err == nil {
		// No password is needed: only this user can enter the directory.
		s.serve(listener, proxy.Route{Socket: original}, "")
		err = copySettings(config.ConfigDir(), dir, socket)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot stand in for gh's %s: %w", socketSetting, err)
	}
	return []string{"GH_CONFIG_DIR=" + dir}, nil
}

func copySettings(from, to, socket string) error {
	content, err := os.ReadFile(filepath.Join(from, "config.yml"))
	if err != nil {
		return err
	}
	var settings map[string]yaml.Node
	if err := yaml.Unmarshal(content, &settings); err != nil {
		return err
	}
	settings[socketSetting] = yaml.Node{Kind: yaml.ScalarNode, Value: socket}
	if content, err = yaml.Marshal(settings); err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(to, "config.yml"), content, 0o600); err != nil {
		return err
	}

	// The file of logins may hold tokens, so it is linked and never copied.
	logins, err := filepath.Abs(filepath.Join(from, "hosts.yml"))
	if err != nil {
		return err
	}
	if link := filepath.Join(to, "hosts.yml"); os.Symlink(logins, link) != nil {
		return os.Link(logins, link) // Windows allows a symbolic link only to some users
	}
	return nil
}
