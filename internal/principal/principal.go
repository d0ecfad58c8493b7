// Package principal names users where Kerberos is off.
package principal

import "strings"

// Short drops the host and the realm from a name such as ann/host@EXAMPLE.COM (HadoopKerberosName).
func Short(name string) string {
	if end := strings.IndexAny(name, "/@"); end > 0 {
		return name[:end]
	}
	return name
}
