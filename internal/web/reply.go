package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
)

// NotFound is what YARN's and MapReduce's REST APIs throw for an id that they do not know.
const NotFound exception.Class = "org.apache.hadoop.yarn.webapp.NotFoundException"

// checked turns any reply but a success into an error.
func checked(response *http.Response, server string) (*http.Response, error) {
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer discard(response)
	page, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // the status tells enough without it
	return nil, failure(response.StatusCode, page, server+" at "+response.Request.URL.Host)
}

func failure(status int, page []byte, server string) error {
	var thrown struct {
		RemoteException struct{ JavaClassName, Message string }
	}
	if json.Unmarshal(page, &thrown) == nil && thrown.RemoteException.JavaClassName != "" {
		message, _, _ := strings.Cut(thrown.RemoteException.Message, "\n\tat ")
		return exception.Class(thrown.RemoteException.JavaClassName).Errorf("%s", strings.TrimPrefix(message, "java.lang.Exception: "))
	}
	words := strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(string(page), " "))
	said := fmt.Sprintf("%s answered %d %s: %.300q", server, status, http.StatusText(status), strings.Join(words, " "))
	switch {
	case status == http.StatusTemporaryRedirect:
		return ipc.Standby.Errorf("%s", said)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return exception.AccessControl.Errorf("%s", said)
	case status >= http.StatusInternalServerError: // as from a gateway that gave up waiting
		return fmt.Errorf("%w: %s", ipc.ErrOutcomeUnknown, said)
	default:
		return errors.New(said)
	}
}

// List is a JSON list, which Jersey writes without brackets when it has one item.
type List[T any] []T

// UnmarshalJSON takes both forms.
func (l *List[T]) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(l))
}
