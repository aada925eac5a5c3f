package main

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net"
	"os"

	"github.com/go-sql-driver/mysql"
)

const inUseName = "in-use.json"

// inUse tells the subcommands how to reach the server that has the folder open. Whoever can read it could
// read the data too, so its token logs in as root whatever root's password is.
type inUse struct {
	Address     string `json:"address"`
	Certificate []byte `json:"certificate"`
	Token       string `json:"token"`
}

func (u inUse) write(folder *folderFlags) error {
	data, err := json.Marshal(u)
	if err != nil {
		return err
	}
	return writeSecret(folder.path(inUseName), data)
}

// reachable turns an address that stands for all of this machine's into one of them.
func reachable(address net.Addr) (host, port string, err error) {
	if host, port, err = net.SplitHostPort(address.String()); net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return host, port, err
}

// aimAtRunningServer sends the token only to the holder of the certificate that the folder names.
func aimAtRunningServer(folder *folderFlags, config *mysql.Config) error {
	var server inUse
	if data, err := os.ReadFile(folder.path(inUseName)); err != nil || json.Unmarshal(data, &server) != nil {
		return fmt.Errorf("%s is open in a process that does not serve it, such as another sqlserver sql", folder.DataDir)
	}
	config.Net, config.Addr, config.User = "tcp", server.Address, server.Token
	config.TLS = &tls.Config{
		InsecureSkipVerify: true, // VerifyConnection is stricter.
		VerifyConnection: func(state tls.ConnectionState) error {
			if !bytes.Equal(state.PeerCertificates[0].Raw, server.Certificate) {
				return fmt.Errorf("another server answers at %s", config.Addr)
			}
			return nil
		},
	}
	return nil
}
