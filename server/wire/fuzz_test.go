package wire

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// script is a client that sends fixed bytes and ignores the answers.
type script struct {
	net.Conn
	sent io.Reader
}

func (s script) Read(p []byte) (int, error) { return s.sent.Read(p) }
func (script) Write(p []byte) (int, error)  { return len(p), nil }

// FuzzPackets reads a stream as commands and uploads.
func FuzzPackets(f *testing.F) {
	f.Add([]byte("\x02\x00\x00\x00\x03a\x01\x00\x00\x02x\x00\x00\x00\x03\xff\xff\xff\x00"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		const limit = 100
		c := NewConn(script{sent: bytes.NewReader(sent)}, limit)
		c.Capabilities = capabilities
		for {
			_, body, err := c.ReadCommand()
			if err != nil {
				return
			}
			require.Less(t, len(body), limit)
			upload, err := c.RequestFile("f")
			require.NoError(t, err)
			file, _ := io.ReadAll(upload) // The next read fails too.
			require.Less(t, len(file), len(sent))
		}
	})
}

// FuzzBodies reads a packet as each of those that have fields.
func FuzzBodies(f *testing.F) {
	f.Add([]byte("\x08\x02\x28\x00"+strings.Repeat("\x00", 28)+"ada\x00\x02abtest\x00caching_sha2_password\x00"), uint8(0))
	f.Add([]byte("\x00\x01\x00\x00\x00\x00\x01\x08\x80\x0c\x00\x0b\x00\xfd\x0012345678\x04\xee\x07\x01\x02\x08\x01\x01\x00\x00\x00\x01\x02\x03\x01a"), uint8(4))
	f.Fuzz(func(t *testing.T, body []byte, params uint8) {
		c := NewConn(script{}, len(body))
		for _, read := range []func([]byte) (*Hello, error){c.readHello, c.ReadChangeUser} {
			if hello, err := read(body); err == nil {
				require.LessOrEqual(t, len(hello.User)+len(hello.Database)+len(hello.answer), len(body))
			}
		}
		s := c.WritePrepared(1, int(params), nil, Status{})
		for range 2 {
			if args, err := s.Arguments(body); err == nil {
				require.Len(t, args, int(params))
			}
			s.AddLongData(body)
		}
	})
}
