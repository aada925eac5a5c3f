package main

import (
	"fmt"
	"os"
	"strings"
)

const clientFileName = "client.cnf"

// clientFile is client.cnf, an option file for MySQL's programs. It has no address until the folder is served.
type clientFile struct{ user, password, host, port string }

var (
	escapeOption   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	unescapeOption = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\r`, "\r")
)

func (c clientFile) write(path string) error {
	text := fmt.Appendf(nil, "[client]\nuser=\"%s\"\npassword=\"%s\"\n", escapeOption.Replace(c.user), escapeOption.Replace(c.password))
	if c.port != "" {
		text = fmt.Appendf(text, "host=%s\nport=%s\nprotocol=tcp\n", c.host, c.port)
	}
	return writeSecret(path, append(text, "default-character-set=utf8mb4\n"...))
}

func readClientFile(path string) (clientFile, error) {
	text, err := os.ReadFile(path)
	options := map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(line, "=")
		if value = strings.TrimSpace(value); len(value) > 1 && strings.ContainsAny(value[:1], `"'`) && value[len(value)-1] == value[0] {
			value = value[1 : len(value)-1]
		}
		options[strings.TrimSpace(name)] = unescapeOption.Replace(value)
	}
	return clientFile{options["user"], options["password"], options["host"], options["port"]}, err
}
