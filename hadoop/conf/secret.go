package conf

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// Redacted stands in for a secret.
const Redacted = "<redacted>"

const sensitiveKeys = "hadoop.security.sensitive-config-keys"

var (
	// Hadoop's own list misses many keys, and a site may shorten it, so these always count.
	secretKey = sync.OnceValue(func() *regexp.Regexp {
		const pwd = `[.-]pwd|._pwd|(?-i:_[pP]wd)` // but not _PWD, as which the shell's working folder is looked up
		return regexp.MustCompile(`(?i)(secret|passw(or)?d|passphrase|` + pwd + `|[._-](pass|token|keytab(\.file)?|credentials?|(api|access|secret|private|account)[._-]?key))$|\.account\.key\.|^fs\.azure\.sas\.|zk[.-]auth$`)
	})
	// A password in a URL, or an assignment in Java options or an environment list.
	secretInValue = sync.OnceValue(func() *regexp.Regexp {
		const (
			// A PWD of its own is the shell's working folder.
			assigned = `(?:secret|passw(?:or)?d|passphrase|(?:_|\b)pass|credentials?|[\w.;&?-]pwd|(?-i:[pP]wd)|token|keytab|delegation|(?:api|access|secret)[._-]?key)=`
			stated   = `(?:secret|password)(?:"?: *| += *)`
			option   = `--(?:[\w.]+-)*(?:password|secret|token|api-key) +`
		)
		return regexp.MustCompile(`(?i)(://[^/@:\s]*:)[^@\s]+(@)|(` + assigned + `|` + stated + `|` + option + `)(?:"[^"]*"|'[^']*'|[^\s,;&]+)`)
	})
)

// IsSecret reports whether a key's value must not be shown: it looks like a password, key or token, or matches
// hadoop.security.sensitive-config-keys.
func (c *Conf) IsSecret(key string) bool { return c.secrets()(key) }

func (c *Conf) secrets() func(key string) bool {
	patterns := []*regexp.Regexp{secretKey()}
	site, _ := c.Raw(sensitiveKeys)
	for _, expression := range splitList(site) {
		if pattern, err := regexp.Compile(expression); err == nil {
			patterns = append(patterns, pattern)
		}
	}
	return func(key string) bool {
		for _, pattern := range patterns {
			if pattern.MatchString(key) {
				return true
			}
		}
		return false
	}
}

// Masked returns a copy that is fit to show. Secret keys read as Redacted, and so do passwords inside other values and
// secret variables of the environment, also where a ${variable} brings them in.
func (c *Conf) Masked() *Conf {
	masked, isSecret := c.Clone(), c.secrets()
	masked.hideEnvironment = true
	mask := func(key, value string) string {
		if isSecret(key) {
			return Redacted
		}
		if strings.HasSuffix(key, ".streamprocessor") { // a streaming command, which is URL-encoded
			if command, err := url.QueryUnescape(value); err == nil && MaskText(command) != command {
				return url.QueryEscape(MaskText(command))
			}
		}
		return MaskText(value)
	}
	for key, e := range c.entries {
		if !e.absent {
			e.value = mask(key, e.value)
			masked.entries[key] = e
		}
	}
	masked.lost = c.Overrides()
	for i, lost := range masked.lost {
		masked.lost[i].Value = mask(lost.Key, lost.Value)
	}
	// A secret that is only a reference gives away the key that it names.
	for key, e := range c.entries {
		if isSecret(key) {
			masked.maskReferences(c, e.value)
		}
	}
	return masked
}

func (c *Conf) maskReferences(clear *Conf, value string) {
	for start, end := nextVariable(value); start >= 0; start, end = nextVariable(value) {
		name := value[start+2 : end-1]
		if e, ok := c.entries[name]; ok && !e.absent && e.value != Redacted {
			e.value = Redacted
			c.entries[name] = e
			c.maskReferences(clear, clear.entries[name].value)
		}
		value = value[end:]
	}
}

// MaskText hides the passwords in URLs and in assignments such as -Ddb.password=x.
func MaskText(text string) string {
	return secretInValue().ReplaceAllString(text, "${1}${3}"+Redacted+"${2}")
}

func maskVariable(expression, value string) string {
	name, _, _ := strings.Cut(expression, "-")
	if secretKey().MatchString("_" + strings.TrimSuffix(name, ":")) {
		return Redacted
	}
	return MaskText(value)
}
