package acl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/emulator/internal/acl"
)

func TestAllows(t *testing.T) {
	groups := func(string) []string { return []string{"staff"} }
	for text, want := range map[string]bool{
		"*": true, " * ": true, "alice": true, "bob,alice": true, " staff": true, "bob ops, staff": true,
		"": false, " ": false, "staff": false, " alice": false, "bob ops": false, "bob, alice": false,
	} {
		assert.Equal(t, want, acl.Parse(text).Allows("alice", groups), "%q", text)
	}
}
