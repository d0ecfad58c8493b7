package rest

import (
	"context"
	"net/http"
)

type standbyKey struct{}

// OnStandby marks a request as one that came to the standby of a pair.
func OnStandby(r *http.Request) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), standbyKey{}, true))
}

// HAState is that of the server to which a request came.
func HAState(r *http.Request) string {
	if r.Context().Value(standbyKey{}) != nil {
		return "STANDBY"
	}
	return "ACTIVE"
}
