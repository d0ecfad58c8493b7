package auth

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/ipc"
)

type settings map[string]string

func (s settings) Get(key string) string { return s[key] }

const someRules = `RULE:[2:$1@$0](nn@.*|dn@.*)s/.*/hdfs/
	RULE:[1:$1@$0](.*@CORP\.TEST)s/(.*)@.*/$1x//L
	RULE:[1:$1](a-b-c)s/-/_/g
	RULE:[1:$1](d-e-f)s/-/_/
	RULE:[2:$1/$2](whole/.*)
	DEFAULT`

func TestPrincipalsMapToUsersByTheFirstRuleThatApplies(t *testing.T) {
	for principal, want := range map[string]string{
		"alice@HOME.TEST": "alice", "rm/host@HOME.TEST": "rm", "dn/host@ELSE.TEST": "hdfs", "Bob@CORP.TEST": "bobx",
		"a-b-c@HOME.TEST": "a_b_c", "d-e-f@HOME.TEST": "d_e-f",
	} {
		got, err := shortName(principal, "HOME.TEST", someRules)
		require.NoError(t, err)
		assert.Equal(t, want, got, principal)
	}
}

func TestPrincipalsWithoutAUserAreRefused(t *testing.T) {
	for _, test := range [][3]string{
		{"alice@ELSE.TEST", "", "No rules applied to alice@ELSE.TEST"},
		{"whole/host@HOME.TEST", someRules, "Non-simple name whole/host"},
		{"alice@HOME.TEST", "RULE:[1] DEFAULT", "Invalid rule"},
		{"alice@HOME.TEST", "RULE:[1:$1](*)", "Invalid rule"},
	} {
		_, err := shortName(test[0], "HOME.TEST", test[1])
		assert.ErrorContains(t, err, test[2])
	}
}

func FuzzShortName(f *testing.F) {
	f.Add("dn/host@ELSE.TEST", someRules)
	f.Fuzz(func(t *testing.T, principal, rules string) {
		if short, err := shortName(principal, "HOME.TEST", rules); err == nil {
			assert.NotEmpty(t, short)
			assert.NotContains(t, short, "@")
		}
	})
}

func TestProxyUserUnderSimpleAuthentication(t *testing.T) {
	id, err := New(settings{ProxyUserKey: "alice", protectionKey: " Privacy,integrity"}, "", "portal")
	require.NoError(t, err)

	assert.Equal(t, ipc.ClientConfig{User: "alice", RealUser: "portal", Protection: []ipc.Protection{ipc.Privacy, ipc.Integrity}},
		id.Dress(ipc.ClientConfig{}, "key"))
}

func TestUnknownMethodsAndLevelsAreRefused(t *testing.T) {
	for key, value := range (settings{authenticationKey: "ldap", protectionKey: "secret"}) {
		_, err := New(settings{key: value}, "", "u")
		assert.ErrorContains(t, err, key)
		assert.ErrorContains(t, err, value)
	}
}

func TestServerMustBeTheConfiguredPrincipal(t *testing.T) {
	id := &Identity{settings: settings{"rm": "rm/_HOST@HOME.TEST", "nn": "unused", "nn.pattern": "*", "jhs.pattern": "jhs/*@HOME.TEST"}}
	check := func(key, claimed string) error { return id.checkServer(t.Context(), key, "LocalHost:1", claimed) }

	assert.NoError(t, check("rm", "rm/localhost"))
	assert.NoError(t, check("nn", "any/host"))
	assert.NoError(t, check("jhs", "jhs/host"))
	assert.ErrorContains(t, check("rm", "nn/localhost"), "Server has invalid Kerberos principal: nn/localhost, expecting: rm/")
	assert.ErrorContains(t, check("jhs", "nn/host"), "doesn't match the pattern")
	assert.ErrorContains(t, check("unset", "nn/host"), "set unset")
}
