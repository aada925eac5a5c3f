package main

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
)

// backups times the commands on whatever the sections before have loaded, beside mariadb-dump of the main table and its reload.
func (b *bench) backups() error {
	if err := b.needEvents(); err != nil {
		return err
	}
	to, restored := filepath.Join(b.dir, "backups"), &system{name: ebb, dir: filepath.Join(b.dir, "restored"), config: b.ebb.config.Clone()}
	ours := func(args ...string) error {
		_, err := b.command(b.Sqlserver, args...)
		return err
	}
	backUp := func(s *system) error {
		if s == b.ebb {
			return ours("backup", to, "--data-dir", s.dir)
		}
		return b.mariadbClient(s, "mariadb-dump", "--single-transaction", "--result-file", to+".sql", "bench", events.name)
	}
	full, err := once(b.only(mariadb), backUp)
	if err != nil {
		return err
	}
	b.report.add("first backup", seconds, full, goal{against: mariadb})
	again, err := once(b.only(), backUp)
	if err != nil {
		return err
	}
	b.report.add("a second backup", seconds, again)
	rebuilt, err := once(b.only(mariadb), func(s *system) error {
		if s == b.ebb {
			return errors.Join(ours("restore", to, "--data-dir", restored.dir), b.startEbb(restored, "4GiB"))
		}
		return b.mariadbClient(s, "mariadb", "--execute", "CREATE DATABASE restored; USE restored; SOURCE "+to+".sql; DROP DATABASE restored")
	})
	if err != nil {
		return err
	}
	defer restored.stop()
	b.report.add("restore, until the server answers", seconds, rebuilt, goal{against: mariadb})
	checked, err := once(b.only(), func(s *system) error { return ours("check", "--data-dir", s.dir) })
	b.report.add("sqlserver check", seconds, checked)
	return errors.Join(err, b.check([]*system{b.ebb, restored}, always(dashboards[0].on(events.name))))
}

func (b *bench) mariadbClient(s *system, program string, args ...string) error {
	host, port, _ := net.SplitHostPort(s.config.Addr)
	client := exec.CommandContext(b.ctx, program, append([]string{"--no-defaults", "--host", host, "--port", port, "--user", "root"}, args...)...)
	client.Env, client.Stderr = append(os.Environ(), "MYSQL_PWD="+s.config.Passwd), os.Stderr
	return client.Run()
}
