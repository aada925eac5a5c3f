// Package objectstest runs SeaweedFS on loopback, as the S3 server of a test or a benchmark.
package objectstest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/objects"
)

// The server's one login, and the bucket that it starts with.
const (
	AccessKey = "ebb-test"
	SecretKey = "ebb-test-secret"
	Bucket    = "ebb"
)

// Server is a SeaweedFS process and its folder.
type Server struct {
	// Endpoint stays the same through restarts.
	Endpoint string

	dir       string
	arguments []string
	process   *exec.Cmd
}

// Start starts a server for a test, and points the process's AWS_ variables at it. So the test cannot be parallel.
func Start(t testing.TB) *Server {
	t.Helper()
	if _, err := exec.LookPath("weed"); err != nil && os.Getenv("CI") == "" {
		t.Skip("SeaweedFS (weed) is not installed")
	}
	s, err := New(t.TempDir())
	require.NoError(t, err)
	for _, variable := range s.Environment() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Cleanup(s.Kill)
	require.NoError(t, s.Run(t.Context()))
	return s
}

// New prepares a server on an empty folder.
func New(dir string) (*Server, error) {
	logins := filepath.Join(dir, "logins.json")
	s := &Server{dir: dir, arguments: []string{
		"-logtostderr", "server", "-dir", dir, "-ip", "127.0.0.1", "-ip.bind", "127.0.0.1", "-master.peers=none", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=1024", "-volume.max=100", "-volume.minFreeSpace=0", "-s3", "-s3.config", logins, "-s3.port.iceberg=0",
	}}
	for _, service := range []string{"master", "volume", "filer", "s3"} {
		for _, flag := range []string{".port.grpc", ".port"} {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return nil, err
			}
			defer func() { _ = listener.Close() }()
			s.arguments = append(s.arguments, "-"+service+flag, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
			s.Endpoint = "http://" + listener.Addr().String()
		}
	}
	return s, os.WriteFile(logins, fmt.Appendf(nil,
		`{"identities":[{"name":"test","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin","Read","Write","List","Tagging"]}]}`,
		AccessKey, SecretKey), 0o600)
}

// Environment leads an S3 client to this server, and to nothing else.
func (s *Server) Environment() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + s.Endpoint, "AWS_ENDPOINT_URL_S3=" + s.Endpoint, "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey, "AWS_SESSION_TOKEN=",
	}
}

// Run starts the process, for the first time or after Kill, and returns when it stores objects. Environment must be in effect.
func (s *Server) Run(ctx context.Context) error {
	log, err := os.Create(filepath.Join(s.dir, "weed.log"))
	if err != nil {
		return err
	}
	s.process = exec.Command("weed", s.arguments...)
	s.process.Dir, s.process.Stderr = s.dir, log
	if err := errors.Join(s.process.Start(), log.Close()); err != nil {
		return err
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if err = s.probe(ctx); err == nil {
			return nil
		} else if time.Now().After(deadline) {
			output, _ := os.ReadFile(log.Name())
			return fmt.Errorf("SeaweedFS did not start: %w\n%s", err, output)
		}
	}
}

func (s *Server) probe(ctx context.Context) error {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.Endpoint, "http://"))
	if err != nil {
		return err
	}
	_ = conn.Close()
	client, err := s.Client(ctx)
	if err != nil {
		return err
	}
	// It is there already after a restart; the write tells.
	_, _ = client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new(Bucket)})
	bucket, err := objects.OpenBucket(ctx, "s3://"+Bucket)
	if err != nil {
		return err
	}
	return errors.Join(objects.Write(ctx, bucket, "probe", []byte("ready")), bucket.Remove(ctx, "probe"))
}

// Kill ends the process at once.
func (s *Server) Kill() {
	if s.process != nil && s.process.Process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
	}
	s.process = nil
}

// Client is for what objects.Store cannot see or do.
func (s *Server) Client(ctx context.Context) (*s3.Client, error) {
	settings, err := config.LoadDefaultConfig(ctx)
	return s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = true }), err
}

// EnableVersioning has the bucket keep what is replaced or deleted.
func (s *Server) EnableVersioning(t testing.TB) {
	t.Helper()
	client, err := s.Client(t.Context())
	require.NoError(t, err)
	_, err = client.PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: new(Bucket), VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	require.NoError(t, err)
}

// Versions returns the key of each stored version under a prefix.
func (s *Server) Versions(t testing.TB, prefix string) (keys []string) {
	t.Helper()
	client, err := s.Client(t.Context())
	require.NoError(t, err)
	for pages := s3.NewListObjectVersionsPaginator(client, &s3.ListObjectVersionsInput{Bucket: new(Bucket), Prefix: &prefix}); pages.HasMorePages(); {
		page, err := pages.NextPage(t.Context())
		require.NoError(t, err)
		for _, v := range page.Versions {
			keys = append(keys, *v.Key)
		}
	}
	return keys
}
