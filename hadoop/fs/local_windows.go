package fs

import (
	"os"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/exception"
)

// ownerNames gives every file to the current user, since Windows has access lists in place of owners and modes.
type ownerNames struct{}

func (*ownerNames) of(os.FileInfo) (owner, group string) { return conf.OSUser(), "" }

func chown(name, _, _ string) error {
	return exception.UnsupportedOperation.Errorf("bobbin cannot change the owner of %s on Windows", name)
}

// checkAccess goes by the read-only attribute.
func checkAccess(name string, access Permission) error {
	info, err := os.Stat(name)
	if err == nil && access&2 != 0 && info.Mode()&0o200 == 0 {
		return os.ErrPermission
	}
	return err
}
