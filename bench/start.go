package main

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"

	driver "github.com/go-sql-driver/mysql"
)

// memory is what each system may use for its data, in GiB.
const memory = 4

func (b *bench) startSystems() (err error) {
	if b.Sqlserver == "" {
		b.Sqlserver = filepath.Join(b.dir, "sqlserver")
		_, err := b.command("go", "build", "-tags", "gms_pure_go", "-o", b.Sqlserver, "github.com/ebbdb/ebb/cmd/sqlserver")
		if err != nil {
			return err
		}
	}
	b.ebb = &system{name: ebb, dir: filepath.Join(b.dir, ebb)}
	if err := b.startEbb(b.ebb, fmt.Sprint(memory, "GiB")); err != nil {
		return err
	}
	b.systems = append(b.systems, b.ebb)
	for _, name := range []string{mariadb, mysql, duckdb} {
		if !slices.Contains(b.Peers, name) {
			continue
		}
		s := &system{name: name, dir: filepath.Join(b.dir, name)}
		if name == duckdb {
			err = s.startShell()
		} else {
			err = b.startPeer(s)
		}
		if err != nil {
			return fmt.Errorf("start %s (--peers leaves it out): %w", name, err)
		}
		b.systems = append(b.systems, s)
	}
	return nil
}

func (b *bench) command(name string, args ...string) (string, error) {
	output, err := exec.CommandContext(b.ctx, name, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", name, err, output)
	}
	return string(output), nil
}

// configure picks a free port on loopback, and a password unless the system has one already.
func (s *system) configure() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	if s.config == nil {
		s.config = driver.NewConfig()
		s.config.Net, s.config.User, s.config.Passwd = "tcp", "root", rand.Text()
		s.config.Logger = &driver.NopLogger{}
	}
	s.config.Addr = listener.Addr().String()
	return listener.Close()
}

func (b *bench) startEbb(s *system, budget string, flags ...string) error {
	if err := s.configure(); err != nil {
		return err
	}
	s.process = exec.Command(b.Sqlserver, append([]string{"--data-dir", s.dir, "--listen", s.config.Addr, "--memory", budget}, flags...)...)
	s.process.Env = append(os.Environ(), "EBB_HTTP=off", "EBB_ROOT_PASSWORD="+s.config.Passwd)
	return b.serve(s)
}

// startPeer starts MariaDB or MySQL. Each syncs its log at every commit, and writes no binary log.
func (b *bench) startPeer(s *system) error {
	me, err := user.Current()
	if err != nil {
		return err
	}
	program, common := "mariadbd", []string{"--no-defaults", "--user=" + me.Username, "--datadir=" + s.dir}
	own := []string{"--innodb-log-file-size=1G"}
	if s.name == mariadb {
		_, err = b.command("mariadb-install-db", append(common, "--auth-root-authentication-method=normal", "--skip-test-db")...)
	} else {
		program, own = b.Mysqld, []string{"--innodb-redo-log-capacity=1G", "--mysqlx=OFF", "--performance-schema=OFF"}
		if version, _ := b.command(program, "--version"); strings.Contains(version, "MariaDB") {
			return fmt.Errorf("%s is MariaDB's: put MySQL's first on PATH, or name it with --mysqld", program)
		}
		_, err = b.command(program, append(common, "--initialize-insecure")...)
	}
	if err = errors.Join(err, s.configure()); err != nil {
		return err
	}
	setup := s.dir + ".sql"
	if err := os.WriteFile(setup, fmt.Appendf(nil, "DELETE FROM mysql.user WHERE user = 'root' AND host <> 'localhost';\n"+
		"FLUSH PRIVILEGES;\nALTER USER root@localhost IDENTIFIED BY '%s';\n", s.config.Passwd), 0o600); err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(s.config.Addr)
	s.process = exec.Command(program, slices.Concat(common, own, []string{
		"--bind-address=" + host, "--port=" + port, "--socket=" + s.dir + ".sock", "--init-file=" + setup,
		"--skip-log-bin", "--local-infile=1", "--innodb-flush-log-at-trx-commit=1", "--character-set-server=utf8mb4",
		fmt.Sprintf("--innodb-buffer-pool-size=%dG", memory), "--tmp-table-size=1G", "--max-heap-table-size=1G",
	})...)
	return b.serve(s)
}

// serve starts the system's process and waits until it answers.
func (b *bench) serve(s *system) error {
	output, err := os.Create(s.dir + ".log")
	if err != nil {
		return err
	}
	s.process.Stdout, s.process.Stderr = output, output
	if err := errors.Join(s.process.Start(), output.Close()); err != nil {
		return err
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if err = b.connect(s); err == nil {
			return nil
		}
		if time.Now().After(deadline) || b.ctx.Err() != nil {
			s.stop()
			said, _ := os.ReadFile(output.Name())
			return fmt.Errorf("%w\n%s", err, said)
		}
	}
}

func (b *bench) connect(s *system) error {
	for _, database := range []string{"", "bench"} {
		if s.db != nil {
			_ = s.db.Close()
		}
		s.config.DBName = database
		connector, err := driver.NewConnector(s.config)
		if err != nil {
			return err
		}
		s.db = sql.OpenDB(connector)
		s.db.SetMaxIdleConns(writers)
		if err := s.exec(b.ctx, "CREATE DATABASE IF NOT EXISTS bench"); err != nil {
			return err
		}
	}
	return nil
}
