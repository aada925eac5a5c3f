package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"

	"github.com/ebbdb/ebb/console"
	"github.com/ebbdb/ebb/server"
)

// The self-signed certificate.
const (
	certificateName = "server-cert.pem"
	keyName         = "server-key.pem"
)

type serveCommand struct {
	Listen  string `default:"127.0.0.1:3306" help:"The address for MySQL's protocol."`
	HTTP    string `default:"127.0.0.1:8080" help:"The address for the console, /metrics and /healthz, or off. TLS is used off loopback, or after https://." name:"http"`
	TLSCert string `and:"tls" help:"A PEM certificate; self-signed if absent." name:"tls-cert" placeholder:"FILE"`
	TLSKey  string `and:"tls" help:"The certificate's PEM key." name:"tls-key" placeholder:"FILE"`
}

// Run serves until SIGTERM or an interrupt. A second signal ends the process at once, which loses no commit either.
func (c *serveCommand) Run(folder *folderFlags) (err error) {
	ctx, stop := untilInterrupted()
	defer stop()

	s, err := folder.open(slog.LevelInfo)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	certificate, err := c.certificate(folder)
	if err != nil {
		return fmt.Errorf("load the TLS certificate: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	hint, err := announce(folder, listener.Addr(), inUse{Certificate: certificate.Certificate[0], Token: s.OwnerToken()})
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer func() { err = errors.Join(err, os.Remove(folder.path(inUseName))) }()
	s.Listen(listener, certificate)
	var web string
	if c.HTTP != "off" {
		service, failure := console.Listen(ctx, c.HTTP, s, certificate)
		if failure != nil {
			return fmt.Errorf("%w; choose another address with --http, or --http off", failure)
		}
		defer func() { err = errors.Join(err, service.Close()) }()
		web = "or open the console at " + service.URL + "\n"
	}
	fmt.Printf("Ebb is serving %s on %s. Connect with:\n  mysql %s\n%s", folder.DataDir, listener.Addr(), hint, web)
	<-ctx.Done()
	return nil
}

func (c *serveCommand) certificate(folder *folderFlags) (tls.Certificate, error) {
	if c.TLSCert != "" {
		return tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
	}
	certificatePath, keyPath := folder.path(certificateName), folder.path(keyName)
	if _, err := os.Stat(certificatePath); errors.Is(err, fs.ErrNotExist) {
		certificate, key, err := server.SelfSigned()
		if err == nil {
			err = writeSecret(keyPath, key)
		}
		if err == nil {
			err = writeSecret(certificatePath, certificate)
		}
		if err != nil {
			return tls.Certificate{}, err
		}
	}
	return loadSelfSigned(folder)
}

func loadSelfSigned(folder *folderFlags) (tls.Certificate, error) {
	certificatePath, keyPath := folder.path(certificateName), folder.path(keyName)
	pair, err := tls.LoadX509KeyPair(certificatePath, keyPath)
	if err != nil {
		err = fmt.Errorf("damaged file %s or %s: %w; remove the first, and the next start makes both anew", certificatePath, keyPath, err)
	}
	return pair, err
}

// announce writes in-use.json, keeps client.cnf pointing at the server unless its owner removed it, and returns mysql's arguments.
func announce(folder *folderFlags, address net.Addr, server inUse) (string, error) {
	host, port, err := reachable(address)
	if err != nil {
		return "", err
	}
	server.Address = net.JoinHostPort(host, port)
	if err := server.write(folder); err != nil {
		return "", err
	}
	path := folder.path(clientFileName)
	client, err := readClientFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Sprintf("--host=%s --port=%s --user=root --password", host, port), nil
	case err == nil && (client.host != host || client.port != port):
		client.host, client.port = host, port
		err = client.write(path)
	}
	return "--defaults-file=" + path, err
}
