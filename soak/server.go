package main

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/go-sql-driver/mysql"
)

const (
	password = "soak"
	// patience turns a server that hangs into a failure.
	patience = 10 * time.Minute
)

func (s *soak) build(ctx context.Context) error {
	if s.Sqlserver != "" {
		return nil
	}
	s.Sqlserver = filepath.Join(s.dir, "sqlserver")
	build := exec.CommandContext(ctx, "go", "build", "-tags", "gms_pure_go", fmt.Sprint("-race=", s.Race), "-o", s.Sqlserver, "github.com/ebbdb/ebb/cmd/sqlserver")
	if s.Race {
		build.Env = append(os.Environ(), "CGO_ENABLED=1")
	}
	return succeed(build)
}

func (s *soak) command(ctx context.Context, args ...string) error {
	return succeed(exec.CommandContext(ctx, s.Sqlserver, args...))
}

func succeed(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}

// process is one life of the server.
type process struct {
	*exec.Cmd
	logPath string
	// pool waits until the server listens.
	pool func() (*sql.DB, error)
}

var serving = regexp.MustCompile(` on (\S+)\. Connect`)

func (s *soak) start(folder string) (*process, error) {
	// A small budget makes small tables seal and compact as large ones do.
	p := &process{Cmd: exec.Command(s.Sqlserver, "--data-dir", folder, "--listen", "127.0.0.1:0", "--http", "off", "--memory", "512MiB"), logPath: folder + ".log"}
	complaints, err := os.Create(p.logPath)
	if err != nil {
		return nil, err
	}
	p.Env, p.Stderr = append(os.Environ(), "EBB_ROOT_PASSWORD="+password, "GORACE=halt_on_error=1"), complaints
	output, err := p.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.pool = sync.OnceValues(func() (*sql.DB, error) {
		line, _ := bufio.NewReader(output).ReadString('\n')
		address := serving.FindStringSubmatch(line)
		if address == nil {
			return nil, errors.New("the server did not start")
		}
		config := mysql.NewConfig()
		config.Net, config.Addr, config.User, config.Passwd, config.Logger = "tcp", address[1], "root", password, &mysql.NopLogger{}
		config.ReadTimeout, config.MaxAllowedPacket = patience, 64<<20
		connector, err := mysql.NewConnector(config)
		if err != nil {
			return nil, err
		}
		return sql.OpenDB(connector), nil
	})
	return p, errors.Join(p.Start(), complaints.Close())
}

func (p *process) use(ctx context.Context, work func(context.Context, *sql.Conn) error) error {
	db, err := p.pool()
	if err != nil {
		return err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := execute(ctx, conn, "CREATE DATABASE IF NOT EXISTS soak", "USE soak"); err != nil {
		return err
	}
	return work(ctx, conn)
}

var complaint = regexp.MustCompile(`level=ERROR|DATA RACE|panic`)

// kill fails if the server had ended by itself, or logged an error.
func (p *process) kill() error {
	_ = p.Process.Kill()
	_ = p.Wait()
	if db, err := p.pool(); err == nil {
		_ = db.Close()
	}
	said, err := os.ReadFile(p.logPath)
	if p.ProcessState.Exited() || complaint.Match(said) {
		return fmt.Errorf("the server (%s) said:\n%s", p.ProcessState, said)
	}
	return err
}

func (s *soak) withServer(ctx context.Context, folder string, work func(context.Context, *sql.Conn) error) error {
	p, err := s.start(folder)
	if err != nil {
		return err
	}
	return errors.Join(p.use(ctx, work), p.kill())
}

func execute(ctx context.Context, conn *sql.Conn, statements ...string) error {
	for _, statement := range statements {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%.200s: %w", statement, err)
		}
	}
	return nil
}

// ask returns a query's one value.
func ask[T any](ctx context.Context, conn *sql.Conn, query string) (value T, err error) {
	if err = conn.QueryRowContext(ctx, query).Scan(&value); err != nil {
		err = fmt.Errorf("%s: %w", query, err)
	}
	return value, err
}
