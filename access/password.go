package access

import (
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"net/netip"
	"strings"

	"github.com/dolthub/vitess/go/mysql"
)

// The ways to log in.
const (
	CachingSHA2    = string(mysql.CachingSha2Password)
	NativePassword = string(mysql.MysqlNativePassword)
)

const (
	// maxPassword bounds the work of hashing, which grows with the square of the length.
	maxPassword = 256
	saltLength  = 20
	sha2Rounds  = 5 // thousands, as in MySQL
)

func (a *Accounts) setPassword(account *Account, password string) (err error) {
	switch {
	case len(password) > maxPassword:
		return failure(errBadPassword, "A password has at most %d bytes", maxPassword)
	case password == "":
		account.Hash = nil
	case account.Plugin == NativePassword:
		account.Hash = nativeHash(password)
	default:
		account.Hash, err = mysql.SerializeCachingSha2PasswordAuthString(password, []byte(rand.Text()[:saltLength]), sha2Rounds)
		a.remember(account.Hash, password)
	}
	return err
}

// setHash takes a hash as SHOW CREATE USER gives it.
func setHash(account *Account, written string) (err error) {
	hash := []byte(written)
	if digits, ok := strings.CutPrefix(written, "0x"); ok {
		hash, err = hex.DecodeString(digits)
	}
	const nativeLength, sha2Length = 41, 70
	switch {
	case err != nil || len(hash) == 0:
	case account.Plugin == NativePassword && len(hash) == nativeLength:
		hash = []byte(strings.ToUpper(string(hash)))
		_, err = mysql.DecodeMysqlNativePasswordHex(string(hash))
	case account.Plugin == CachingSHA2 && len(hash) == sha2Length:
		_, _, _, _, err = mysql.DeserializeCachingSha2PasswordAuthString(hash)
	default:
		err = hex.ErrLength
	}
	if err != nil {
		return failure(errHashFormat, "The password hash doesn't have the expected format.")
	}
	account.Hash = hash
	return nil
}

func nativeHash(password string) []byte {
	first := sha1.Sum([]byte(password))
	return fmt.Appendf(nil, "*%X", sha1.Sum(first[:]))
}

func (a *Accounts) remember(hash []byte, password string) {
	first := sha256.Sum256([]byte(password))
	second := sha256.Sum256(first[:])
	a.digests.Store(string(hash), second[:])
}

func (account *Account) hasPassword(password string) bool {
	if len(account.Hash) == 0 || password == "" || len(password) > maxPassword {
		return len(account.Hash) == 0 && password == ""
	}
	hash := nativeHash(password)
	if account.Plugin == CachingSHA2 {
		_, rounds, salt, _, err := mysql.DeserializeCachingSha2PasswordAuthString(account.Hash)
		if err != nil {
			return false
		}
		if hash, err = mysql.SerializeCachingSha2PasswordAuthString(password, salt, rounds); err != nil {
			return false
		}
	}
	return subtle.ConstantTimeCompare(hash, account.Hash) == 1
}

// Attempt is one try at logging in. For an unknown user it behaves as for a wrong password.
type Attempt struct {
	accounts *Accounts
	account  *Account
	user     string
	address  netip.Addr
	proven   bool
}

// Attempt starts a login.
func (a *Accounts) Attempt(user string, address netip.Addr) *Attempt {
	address = address.Unmap().WithZone("")
	return &Attempt{accounts: a, account: a.current.Load().match(user, address), user: user, address: address}
}

// Plugin is the way in which the client must prove its password.
func (t *Attempt) Plugin() string {
	if t.account == nil {
		return CachingSHA2
	}
	return t.account.Plugin
}

// Scramble checks the client's answer to the salt. With CachingSHA2 the client may follow a failure with its Password.
func (t *Attempt) Scramble(salt, answer []byte) bool {
	switch {
	case t.account == nil:
	case len(answer) == 0:
		t.proven = len(t.account.Hash) == 0
	case t.account.Plugin == NativePassword && len(answer) == sha1.Size && len(t.account.Hash) > 0:
		hash, err := mysql.DecodeMysqlNativePasswordHex(string(t.account.Hash))
		t.proven = err == nil && mysql.VerifyHashedMysqlNativePassword(answer, salt, hash)
	case t.account.Plugin == CachingSHA2 && len(answer) == sha256.Size:
		stored, _ := t.accounts.digests.Load(string(t.account.Hash))
		digest, _ := stored.([]byte)
		t.proven = mysql.VerifyHashedCachingSha2Password(answer, salt, digest)
	}
	return t.proven
}

// Password checks the password itself.
func (t *Attempt) Password(password string) {
	if t.proven = t.account != nil && t.account.hasPassword(password); t.proven {
		t.accounts.remember(t.account.Hash, password)
	}
}

// Finish returns the login, or the error for the client.
func (t *Attempt) Finish(usedPassword, secure bool) (*Login, error) {
	host := t.address.String()
	if t.address.IsLoopback() {
		host = "localhost"
	}
	switch {
	case !t.proven || t.account.RequireTLS && !secure:
		used := map[bool]string{true: "YES", false: "NO"}[usedPassword]
		return nil, mysql.NewSQLError(mysql.ERAccessDeniedError, mysql.SSAccessDeniedError,
			"Access denied for user '%s'@'%s' (using password: %s)", t.user, host, used)
	case t.account.Locked:
		return nil, failure(errAccountLocked, "Access denied for user '%s'@'%s'. Account is locked.", t.user, host)
	}
	return t.accounts.Login(t.account.Name, host), nil
}
