package fs

import (
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// Path names a file as Hadoop's Path does: like a URI, but with nothing escaped, and no query or fragment.
// On Windows the Path of C:\data is "/C:/data".
type Path struct {
	Scheme    string // "hdfs", "file", or empty for the default file system
	Authority string // the NameNode's host and port, or a name service
	Path      string // separated by slashes; empty for the working directory
}

// dialect holds what Path does differently on Windows, so that tests can try both ways on any system.
type dialect struct{ windows bool }

func native() dialect { return dialect{windows: runtime.GOOS == "windows"} }

// ParsePath reads a path as a user types it for Hadoop. A colon before the first slash ends a scheme.
func ParsePath(s string) (Path, error) { return native().parse(s) }

// LocalPath is the file: path of a file on this machine. A relative name starts at the process's working directory.
func LocalPath(osPath string) Path {
	if absolute, err := filepath.Abs(osPath); err == nil {
		osPath = absolute
	}
	return native().fromOS(osPath)
}

// OSPath is the name that the operating system has for a file: path.
func (p Path) OSPath() string { return native().toOS(p) }

// Join appends names, which may hold slashes. A name is never read as a scheme or as an absolute path.
func (p Path) Join(names ...string) Path {
	for _, name := range names {
		switch {
		case p.Path == "" && p.Authority == "":
			p.Path = name
		case strings.HasSuffix(p.Path, "/"):
			p.Path += name
		default:
			p.Path += "/" + name
		}
	}
	p.Path = native().clean(p.Path)
	return p
}

// Parent is the folder that holds p. A root is its own parent.
func (p Path) Parent() Path { return native().parent(p) }

// Name is the last part of the path, and empty for a root.
func (p Path) Name() string { return p.Path[strings.LastIndexByte(p.Path, '/')+1:] }

// IsAbs reports whether the path starts at a root.
func (p Path) IsAbs() bool { return strings.HasPrefix(p.Path[native().driveLength(p.Path):], "/") }

// IsRoot reports whether the path is the root of a file system or of a drive.
func (p Path) IsRoot() bool { return p.Path[native().driveLength(p.Path):] == "/" }

// Contains reports whether other is p or lies below it. Both are qualified.
func (p Path) Contains(other Path) bool {
	return canonicalRoot(p) == canonicalRoot(other) && strings.HasPrefix(other.Path+"/", strings.TrimSuffix(p.Path, "/")+"/")
}

// IsLocal reports whether the scheme is file.
func (p Path) IsLocal() bool { return strings.EqualFold(p.Scheme, localScheme) }

// String is the path as Hadoop prints it, such as hdfs://host:8020/a or file:/tmp/a.
func (p Path) String() string { return native().format(p) }

// MarshalText gives String.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what MarshalText gives.
func (p *Path) UnmarshalText(text []byte) (err error) {
	*p = Path{}
	if len(text) > 0 {
		*p, err = ParsePath(string(text))
	}
	return err
}

func (d dialect) parse(s string) (Path, error) {
	if s == "" {
		return Path{}, exception.IllegalArgument.Errorf("Can not create a Path from an empty string")
	}
	if d.windows && strings.HasPrefix(s, `\\`) {
		return d.fromOS(s), nil
	}
	if d.driveLength(s) == 2 {
		s = "/" + s
	}
	var p Path
	rest, hasScheme := s, false
	if i := strings.IndexAny(s, ":/"); i >= 0 && s[i] == ':' {
		p.Scheme, rest, hasScheme = s[:i], s[i+1:], true
	}
	if after, ok := strings.CutPrefix(rest, "//"); ok && after != "" {
		p.Authority, _, _ = strings.Cut(after, "/")
		rest = after[len(p.Authority):]
	}
	if d.windows && (p.Scheme == "" || p.IsLocal() || d.driveLength(rest) > 0) {
		rest = strings.ReplaceAll(rest, `\`, "/")
	}
	if d.windows && p.IsLocal() && d.driveLength(p.Authority) == 2 { // file://C:\data
		p.Authority, rest = "", "/"+strings.ReplaceAll(p.Authority, `\`, "/")+rest
	}
	if hasScheme {
		if reason := syntaxFault(p, rest); reason != "" {
			return Path{}, exception.IllegalArgument.Errorf("java.net.URISyntaxException: %s: %s", reason, s)
		}
	}
	p.Path = d.clean(rest)
	return p, nil
}

// syntaxFault says what java.net.URI has against a path with a scheme.
func syntaxFault(p Path, rest string) string {
	foreign := strings.IndexFunc(p.Scheme, func(r rune) bool {
		return r > 'z' || !isLetter(byte(r)) && !strings.ContainsRune("0123456789+-.", r)
	})
	switch {
	case rest != "" && rest[0] != '/':
		return "Relative path in absolute URI"
	case p.Scheme == "":
		return "Expected scheme name at index 0"
	case foreign >= 0 || !isLetter(p.Scheme[0]):
		return "Illegal character in scheme name"
	case rest == "" && p.Authority == "":
		return "Expected scheme-specific part"
	}
	return ""
}

// clean removes doubled and trailing slashes and dots. Like URI.normalize, it keeps a ".." that would climb above the
// root, so that such a path is refused and not taken for another.
func (d dialect) clean(name string) string {
	drive := d.driveLength(name)
	relative := strings.TrimLeft(name[drive:], "/")
	root := name[:drive]
	if len(relative) < len(name)-drive {
		root += "/"
	}
	relative = path.Clean(relative)
	if relative == "." {
		return root
	}
	if first, _, _ := strings.Cut(relative, "/"); root == "" && strings.Contains(first, ":") {
		return "./" + relative // or its text would read as a scheme
	}
	return root + relative
}

// driveLength is the length of a leading "C:" or "/C:".
func (d dialect) driveLength(name string) int {
	letter := strings.TrimPrefix(name, "/")
	if !d.windows || len(letter) < 2 || letter[1] != ':' || !isLetter(letter[0]) {
		return 0
	}
	return len(name) - len(letter) + 2
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func (d dialect) parent(p Path) Path {
	switch slash := strings.LastIndexByte(p.Path, '/'); {
	case slash == d.driveLength(p.Path):
		p.Path = p.Path[:slash+1]
	case slash < 0:
		p.Path = ""
	default:
		p.Path = d.clean(p.Path[:slash])
	}
	return p
}

func (d dialect) format(p Path) string {
	switch {
	case p.Scheme != "" && p.Authority != "":
		return p.Scheme + "://" + p.Authority + p.Path
	case p.Scheme != "":
		return p.Scheme + ":" + p.Path
	case p.Authority != "":
		return "//" + p.Authority + p.Path
	case d.driveLength(p.Path) == 3:
		return p.Path[1:]
	}
	return p.Path
}

// fromOS keeps the server of a Windows share as the authority.
func (d dialect) fromOS(name string) Path {
	p := Path{Scheme: localScheme}
	if d.windows {
		name = strings.ReplaceAll(strings.TrimPrefix(name, `\\?\`), `\`, "/")
		if share, ok := strings.CutPrefix(name, "//"); ok {
			p.Authority, name, _ = strings.Cut(share, "/")
		}
	}
	p.Path = d.clean("/" + strings.TrimPrefix(name, "/"))
	return p
}

func (d dialect) toOS(p Path) string {
	if !d.windows {
		return p.Path
	}
	p.Scheme = ""
	return strings.ReplaceAll(d.format(p), "/", `\`)
}
