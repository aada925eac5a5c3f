package wire

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"io"
	"net"
	"sync"

	"github.com/dolthub/vitess/go/mysql"
)

const (
	capabilityMultiResultsPrepared = 1 << 18

	capabilities = mysql.CapabilityClientLongPassword | mysql.CapabilityClientFoundRows | mysql.CapabilityClientLongFlag |
		mysql.CapabilityClientConnectWithDB | mysql.CapabilityClientLocalFiles | mysql.CapabilityClientProtocol41 |
		mysql.CapabilityClientSSL | mysql.CapabilityClientTransactions | mysql.CapabilityClientSecureConnection |
		mysql.CapabilityClientMultiStatements | mysql.CapabilityClientMultiResults | capabilityMultiResultsPrepared |
		mysql.CapabilityClientPluginAuth | mysql.CapabilityClientConnAttr | mysql.CapabilityClientPluginAuthLenencClientData

	cachingSHA2      = string(mysql.CachingSha2Password)
	defaultCollation = 255 // utf8mb4_0900_ai_ci
	saltLength       = 20

	// The messages of caching_sha2_password.
	moreData     = 1
	wantsKey     = 2
	scrambleGood = 3
	sendPassword = 4
)

// Hello is what a client says of itself.
type Hello struct {
	User, Database string
	Collation      uint16

	plugin string
	answer []byte
}

// UsedPassword reports, after Prove, whether the client gave a password at all.
func (h *Hello) UsedPassword() bool { return len(h.answer) > 0 }

// Secure reports whether the connection uses TLS.
func (c *Conn) Secure() bool { return c.secure }

// Greet opens the conversation, and starts TLS if the client asks for it.
func (c *Conn) Greet(ctx context.Context, id uint32, version string, config *tls.Config) (*Hello, error) {
	c.salt = []byte(rand.Text()[:saltLength])
	out := append(append(c.begin(), 10), version...)
	out = binary.LittleEndian.AppendUint32(append(out, 0), id)
	out = append(append(out, c.salt[:8]...), 0)
	out = binary.LittleEndian.AppendUint16(out, capabilities&0xffff)
	out = binary.LittleEndian.AppendUint16(append(out, defaultCollation), mysql.ServerStatusAutocommit)
	out = binary.LittleEndian.AppendUint16(out, capabilities>>16)
	out = append(append(out, saltLength+1), make([]byte, 10)...)
	out = append(append(out, c.salt[8:]...), 0)
	c.end(append(append(out, cachingSHA2...), 0))

	packet, err := c.read()
	if err == nil && len(packet) >= 4 && binary.LittleEndian.Uint32(packet)&mysql.CapabilityClientSSL != 0 {
		if err = c.startTLS(ctx, config); err == nil {
			packet, err = c.read()
		}
	}
	if err != nil {
		return nil, err
	}
	return c.readHello(packet)
}

func (c *Conn) startTLS(ctx context.Context, config *tls.Config) error {
	secure := tls.Server(bufferedSocket{c.socket, c.reader}, config)
	c.socket, c.reader, c.secure = secure, bufio.NewReader(secure), true
	return secure.HandshakeContext(ctx)
}

// bufferedSocket gives TLS the bytes that were read ahead.
type bufferedSocket struct {
	net.Conn
	reader io.Reader
}

func (s bufferedSocket) Read(p []byte) (int, error) { return s.reader.Read(p) }

func (c *Conn) readHello(packet []byte) (*Hello, error) {
	d := decoder{data: packet}
	c.Capabilities = uint32(d.uint(4)) & capabilities
	d.take(4) // the client's own limit on packets
	hello := &Hello{Collation: uint16(d.uint(1))}
	d.take(23)
	hello.User = d.terminated()
	hello.answer = bytes.Clone(d.counted())
	if c.Capabilities&mysql.CapabilityClientConnectWithDB != 0 {
		hello.Database = d.terminated()
	}
	hello.plugin = c.readPlugin(&d)
	if d.short || c.Capabilities&mysql.CapabilityClientProtocol41 == 0 {
		return nil, mysql.NewSQLError(1043, "08S01", "Bad handshake")
	}
	return hello, nil
}

func (c *Conn) readPlugin(d *decoder) string {
	if c.Capabilities&mysql.CapabilityClientPluginAuth == 0 {
		return string(mysql.MysqlNativePassword)
	}
	return d.terminated()
}

// ReadChangeUser reads the body of COM_CHANGE_USER.
func (c *Conn) ReadChangeUser(body []byte) (*Hello, error) {
	d := decoder{data: body}
	hello := &Hello{User: d.terminated()}
	hello.answer = bytes.Clone(d.take(d.uint(1)))
	hello.Database = d.terminated()
	if d.short {
		return nil, ErrMalformed
	}
	hello.Collation = uint16(d.uint(2))
	// The plugin is left out, so that the client must answer a new salt.
	c.salt = []byte(rand.Text()[:saltLength])
	return hello, nil
}

// Judge decides whether a client knows its password.
type Judge interface {
	// Plugin is caching_sha2_password or mysql_native_password.
	Plugin() string
	Scramble(salt, answer []byte) bool
	Password(password string)
}

// Prove has the client show the judge its password. The caller then writes the verdict.
func (c *Conn) Prove(hello *Hello, judge Judge) error {
	plugin := judge.Plugin()
	if hello.plugin != plugin {
		out := append(append(c.begin(), mysql.AuthSwitchRequestPacket), plugin...)
		c.end(append(append(append(out, 0), c.salt...), 0))
		answer, err := c.read()
		if err != nil {
			return err
		}
		hello.answer = bytes.Clone(answer)
	}
	if bytes.Equal(hello.answer, []byte{0}) {
		hello.answer = nil
	}
	proven := judge.Scramble(c.salt, hello.answer)
	switch {
	case plugin != cachingSHA2 || len(hello.answer) == 0:
	case proven:
		c.write(moreData, scrambleGood)
	default:
		c.write(moreData, sendPassword)
		password, err := c.readPassword()
		if err != nil {
			return err
		}
		judge.Password(string(bytes.TrimSuffix(password, []byte{0})))
	}
	return nil
}

// passwordKey protects passwords on connections without TLS. Clients fetch it each time, so it need not be stored.
var passwordKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

func (c *Conn) readPassword() ([]byte, error) {
	packet, err := c.read()
	if err != nil || c.secure {
		return packet, err
	}
	key, err := passwordKey()
	if err != nil {
		return nil, err
	}
	if bytes.Equal(packet, []byte{wantsKey}) {
		public, err := x509.MarshalPKIXPublicKey(key.Public())
		if err != nil {
			return nil, err
		}
		c.end(append(append(c.begin(), moreData), pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public})...))
		if packet, err = c.read(); err != nil {
			return nil, err
		}
	}
	// What does not decrypt counts as a wrong password.
	password, _ := rsa.DecryptOAEP(sha1.New(), nil, key, packet, nil)
	for i := range password {
		password[i] ^= c.salt[i%saltLength]
	}
	return password, nil
}
