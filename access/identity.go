package access

import (
	"bytes"
)

// Proof stands for a password that was checked, so that a client need not send it again.
type Proof struct {
	account *Account
	host    string
}

// Proof returns the proof of an attempt that Finish has let in.
func (t *Attempt) Proof(login *Login) Proof { return Proof{t.account, login.Host} }

// Resume returns a new login, or nil once the account is dropped, renamed or locked, or logs in another way.
func (a *Accounts) Resume(p Proof) *Login {
	then, now := p.account, a.current.Load().find(p.account.Name)
	if now == nil || now.ID != then.ID || now.Locked || now.RequireTLS != then.RequireTLS || !bytes.Equal(now.Hash, then.Hash) {
		return nil
	}
	return a.Login(now.Name, p.host)
}

// Principals returns the login's account, then each role that counts now. It is empty once the
// account is dropped, even if another has taken its name.
func (l *Login) Principals() []*Account {
	reached := l.accounts.current.Load().reach(l.Account, l.roles)
	if len(reached) == 0 || reached[0].ID != l.id {
		return nil
	}
	return reached
}
