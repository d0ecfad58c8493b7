package webhdfs

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/hdfs"
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/xattr"
)

// unset is the value of an optional number that was not given.
const unset = -1

// parameters is a query. As in Hadoop, a bad value is refused whatever the operation, before anything is done.
type parameters struct {
	url.Values
	err error

	offset, length, newLength int64
	blockSize, replication    int64
	permission, unmasked      int64
	modified, accessed        int64
	nameQuota, spaceQuota     int64

	overwrite, recursive, createParent, noRedirect bool
}

func lowerKeys(query url.Values) url.Values {
	lowered := url.Values{}
	for key, values := range query {
		key = strings.ToLower(key)
		lowered[key] = append(lowered[key], values...)
	}
	return lowered
}

func readParameters(query url.Values, defaults hdfs.Defaults) (parameters, error) {
	p := parameters{Values: lowerKeys(query)}
	p.offset = p.number("offset", 10, 0, math.MaxInt64, 0)
	p.length = p.number("length", 10, 0, math.MaxInt64, math.MaxInt64)
	p.newLength = p.number("newlength", 10, 0, math.MaxInt64, unset)
	p.blockSize = p.number("blocksize", 10, 1, math.MaxInt64, defaults.BlockSize)
	p.replication = p.number("replication", 10, 1, math.MaxInt16, int64(defaults.Replication))
	p.permission = p.number("permission", 8, 0, 0o1777, unset)
	p.unmasked = p.number("unmaskedpermission", 8, 0, 0o1777, p.permission)
	p.modified = p.number("modificationtime", 10, unset, math.MaxInt64, unset)
	p.accessed = p.number("accesstime", 10, unset, math.MaxInt64, unset)
	p.nameQuota = p.number("namespacequota", 10, -1, math.MaxInt64, namespace.KeepQuota)
	p.spaceQuota = p.number("storagespacequota", 10, -1, math.MaxInt64, namespace.KeepQuota)
	p.overwrite = p.boolean("overwrite", false)
	p.recursive = p.boolean("recursive", false)
	p.createParent = p.boolean("createparent", true)
	p.noRedirect = p.boolean("noredirect", false)
	return p, p.err
}

func badParameter(name, format string, args ...any) error {
	return exception.IllegalArgument.Errorf(`Invalid value for webhdfs parameter "%s": %s`, name, fmt.Sprintf(format, args...))
}

func (p *parameters) number(name string, base int, least, most, fallback int64) int64 {
	text := p.Get(name)
	if text == "" || text == "null" {
		return fallback
	}
	switch n, err := strconv.ParseInt(text, base, 64); {
	case err != nil:
		p.err = badParameter(name, `Failed to parse "%s" as a radix-%d long integer.`, text, base)
	case n < least:
		p.err = badParameter(name, "Invalid parameter range: %s = %s < %s", name, text, strconv.FormatInt(least, base))
	case n > most:
		p.err = badParameter(name, "Invalid parameter range: %s = %s > %s", name, text, strconv.FormatInt(most, base))
	default:
		return n
	}
	return fallback
}

func (p *parameters) boolean(name string, fallback bool) bool {
	text := cmp.Or(strings.ToLower(p.Get(name)), strconv.FormatBool(fallback))
	if text != "true" && text != "false" {
		p.err = badParameter(name, `Failed to parse "%s" to Boolean.`, p.Get(name))
	}
	return text == "true"
}

// has reports whether a list such as "CREATE,OVERWRITE" has a word.
func (p *parameters) has(name, word string) bool {
	return slices.Contains(strings.Split(strings.ToUpper(strings.ReplaceAll(p.Get(name), " ", "")), ","), word)
}

func (p *parameters) modes(fallback namespace.Mode) namespace.Modes {
	if p.permission == unset {
		return namespace.Modes{Masked: fallback, Unmasked: fallback}
	}
	return namespace.Modes{Masked: namespace.Mode(p.permission), Unmasked: namespace.Mode(p.unmasked)}
}

// needs wraps an operation that cannot do without some parameters.
func needs(run operation, names ...string) operation {
	return func(c *call) (object, error) {
		for _, name := range names {
			if c.Get(name) == "" {
				return nil, exception.IllegalArgument.Errorf("Required param %s for op: %s is null or empty", name, Operation(c.r))
			}
		}
		return run(c)
	}
}

func parseAccess(text string) (namespace.Access, bool) {
	for access := range namespace.All + 1 {
		if access.String() == text {
			return access, true
		}
	}
	return 0, false
}

// parseACL reads entries such as "default:user:ann:r-x". Those to be removed have no access.
func parseACL(spec string, withAccess bool) ([]namespace.ACLEntry, error) {
	parsed, err := fs.ParseACL(spec, withAccess)
	if err != nil {
		return nil, badParameter("aclspec", "%v", err)
	}
	var entries []namespace.ACLEntry
	for _, e := range parsed {
		for kind := range namespace.ForOthers + 1 {
			if kind.String() == e.Type {
				entries = append(entries, namespace.ACLEntry{Default: e.Default, Kind: kind, Name: e.Name, Access: namespace.Access(e.Access)})
			}
		}
	}
	return entries, nil
}

func decodeXAttr(text string) (value []byte, err error) {
	if value, err = xattr.Decode(text); err != nil {
		return nil, badParameter("xattr.value", "%v", err)
	}
	return value, nil
}

func encodeXAttr(value []byte, encoding string) string {
	switch strings.ToUpper(encoding) {
	case "HEX":
		return "0x" + hex.EncodeToString(value)
	case "BASE64":
		return "0s" + base64.StdEncoding.EncodeToString(value)
	}
	return `"` + string(value) + `"`
}
