package kerberos

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestAConfigThatIncludesItselfIsRefused(t *testing.T) {
	limittest.Cap(t)
	dir := t.TempDir()
	_, err := loadConfig(write(t, dir, "krb5.conf", "include "+filepath.Join(dir, "krb5.conf")))
	assert.ErrorContains(t, err, "nested more than 8 deep")
}
