package kerberos

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/errorcode"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/kerberos/kerberostest"
)

func write(t *testing.T, dir, name, text string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestConfigMergesItsIncludes(t *testing.T) {
	included := t.TempDir()
	write(t, included, "a.conf", "[libdefaults]\n default_realm = A.TEST\n[realms]\n A.TEST = {\n kdc = a.invalid\n }\n")
	write(t, included, "0.conf.bak", "[libdefaults]\n default_realm = OLD.TEST\n")
	main := "\ufeffincludedir " + included + "\n[libdefaults]\n dns_canonicalize_hostname = fallback\n default_realm = B.TEST\n" +
		"[realms]\n B.TEST = {\n kdc = b.invalid\n }\n"

	config, err := loadConfig(write(t, t.TempDir(), "krb5.conf", strings.ReplaceAll(main, "\n", "\r\n")))

	require.NoError(t, err)
	assert.Equal(t, "A.TEST", config.LibDefaults.DefaultRealm)
	require.Len(t, config.Realms, 2)
	assert.Equal(t, []string{"b.invalid:88"}, config.Realms[1].KDC)
}

func FuzzConfig(f *testing.F) {
	f.Add("include x\n[libdefaults]\ndefault_realm = A\n[realms]\nA = {\nkdc = a\n}\n")
	f.Fuzz(func(t *testing.T, text string) {
		p := newProfile()
		require.NoError(t, p.add(strings.ReplaceAll(text, "includedir", ""), func(string) error { return nil }))
		if config, err := p.parse(); err == nil {
			assert.NotNil(t, config)
		}
	})
}

func TestUnusableCredentialsAreNamed(t *testing.T) {
	dir := t.TempDir()
	config := write(t, dir, "krb5.conf", "[libdefaults]\ndefault_realm = A.TEST\n")
	loop := write(t, dir, "loop.conf", "include "+filepath.Join(dir, "loop.conf"))
	keys := keytab.New()
	require.NoError(t, keys.AddEntry("alice", "A.TEST", "password", time.Now(), 1, etypeID.AES128_CTS_HMAC_SHA1_96))
	data, err := keys.Marshal()
	require.NoError(t, err)
	alice := write(t, dir, "alice.keytab", string(data))

	for cause, login := range map[string]Login{
		"Can't get Kerberos realm":           {Config: filepath.Join(dir, "absent")},
		"nested more than":                   {Config: loop},
		"there is no Kerberos ticket":        {Config: config, Cache: "FILE:" + filepath.Join(dir, "absent")},
		"cannot read the ticket cache":       {Config: config, Cache: write(t, dir, "empty", "")},
		"ticket cache of the kind KEYRING":   {Config: config, Cache: "KEYRING:persistent:0"},
		"is not a keytab":                    {Config: config, Keytab: write(t, dir, "cut.keytab", string(data[:len(data)-9]))},
		"no key for bob@A.TEST; it has one ": {Config: config, Keytab: alice, Principal: "bob"},
	} {
		_, _, err := login.Whoami()
		assert.ErrorContains(t, err, cause)
	}
	principal, _, err := Login{Config: config, Keytab: alice}.Whoami()
	require.NoError(t, err)
	assert.Equal(t, "alice@A.TEST", principal)
}

func TestTheCacheThatKinitWritesIsFound(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "cc_"+strconv.Itoa(os.Getuid()), kerberostest.Cache(time.Unix(0, 0)))
	for name, cause := range map[string]string{
		"KEYRING:persistent:%{uid}":               "of the kind KEYRING; set KRB5CCNAME",
		"FILE:" + filepath.Join(dir, "cc_%{uid}"): "expired at",
	} {
		realms, err := loadConfig(write(t, dir, "krb5.conf", "[libdefaults]\ndefault_ccache_name = "+name))
		require.NoError(t, err)
		_, err = realms.fromDefaultCache(filepath.Join(dir, "absent"))
		assert.ErrorContains(t, err, cause)
	}
}

func TestClockSkewComesWithItsCure(t *testing.T) {
	refusal := messages.NewKRBError(types.PrincipalName{}, "A.TEST", errorcode.KRB_AP_ERR_SKEW, "")
	assert.ErrorContains(t, explain(refusal), "set this machine's clock")
}

func testSession() *Session {
	return &Session{cipher: crypto.Aes128CtsHmacSha96{}, key: make([]byte, 16), received: 7}
}

// signedByServer is made by gokrb5's own code.
func signedByServer(t testing.TB, message string) []byte {
	token := gssapi.WrapToken{Flags: flagFromServer, EC: 12, SndSeqNum: 7, Payload: []byte(message)}
	key := types.EncryptionKey{KeyType: etypeID.AES128_CTS_HMAC_SHA1_96, KeyValue: testSession().key}
	require.NoError(t, token.SetCheckSum(key, keyusage.GSSAPI_ACCEPTOR_SEAL))
	data, err := token.Marshal()
	require.NoError(t, err)
	return data
}

func TestUnwrapRefusesChangedReplayedAndUnsealedMessages(t *testing.T) {
	token, session := signedByServer(t, "reply"), testSession()
	for i := range token {
		changed := slices.Clone(token)
		changed[i] ^= 1
		_, err := testSession().Unwrap(changed, false)
		assert.ErrorIs(t, err, errForged, i)
	}
	_, err := session.Unwrap(token, true)
	assert.ErrorIs(t, err, errForged)

	message, err := session.Unwrap(token, false)
	require.NoError(t, err)
	assert.Equal(t, "reply", string(message))
	_, err = session.Unwrap(token, false)
	assert.ErrorIs(t, err, errForged)
}

func FuzzUnwrap(f *testing.F) {
	f.Add(signedByServer(f, "reply"), false)
	f.Add(append(header(flagFromServer|flagSealed, 7), make([]byte, 50)...), true)
	f.Fuzz(func(t *testing.T, token []byte, seal bool) {
		if message, err := testSession().Unwrap(token, seal); err == nil {
			assert.Equal(t, "reply", string(message))
		}
	})
}
