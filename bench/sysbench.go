package main

import (
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"
)

var transactionRate = regexp.MustCompile(`transactions:\s+\d+\s+\(([\d.]+) per sec`)

// sysbench runs oltp_read_write as it comes, on one table, which in MariaDB is given history.
func (b *bench) sysbench() error {
	f := figures{}
	for _, s := range b.only(mariadb, mysql) {
		host, port, _ := net.SplitHostPort(s.config.Addr)
		settings := s.dir + ".sysbench"
		if err := os.WriteFile(settings, fmt.Appendf(nil, "mysql-password=%s\n", s.config.Passwd), 0o600); err != nil {
			return err
		}
		run := func(step string) (string, error) {
			return b.command("sysbench", "oltp_read_write", "--config-file="+settings, "--db-driver=mysql", "--mysql-host="+host,
				"--mysql-port="+port, "--mysql-user=root", "--mysql-db=bench", fmt.Sprint("--table-size=", max(b.Rows/10, 1000)),
				"--threads=8", fmt.Sprint("--time=", max(int(3*b.Duration.Seconds()), 1)), fmt.Sprint("--rand-seed=", b.Seed%(1<<31)+1), step)
		}
		_, err := run("prepare")
		if err == nil && s.name == mariadb {
			err = s.exec(b.ctx, "ALTER TABLE sbtest1 ADD SYSTEM VERSIONING")
		}
		if err != nil {
			return err
		}
		output, err := run("run")
		if err != nil {
			return err
		}
		match := transactionRate.FindStringSubmatch(output)
		if match == nil {
			return fmt.Errorf("sysbench gave no rate:\n%s", output)
		}
		if f[s.name], err = strconv.ParseFloat(match[1], 64); err != nil {
			return err
		}
	}
	b.report.add("sysbench oltp_read_write, 8 clients", perSecond, f, goal{mariadb, 1})
	return nil
}
