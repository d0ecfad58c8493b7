package ports

import (
	"context"
	"net/http"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/ipc"
)

// hooks are round the calls on every port. They are set before Serve.
type hooks struct {
	intercept      ipc.Interceptor
	middleware     []func(http.Handler) http.Handler
	mayImpersonate func(*ipc.Call) bool
}

// Intercept puts a hook round every RPC call, inside those that were added before.
func (s *Set) Intercept(inner ipc.Interceptor) {
	outer := s.intercept
	if outer == nil {
		s.intercept = inner
		return
	}
	s.intercept = func(ctx context.Context, call *ipc.Call, next ipc.Handler) (proto.Message, error) {
		return outer(ctx, call, func(ctx context.Context, call *ipc.Call) (proto.Message, error) { return inner(ctx, call, next) })
	}
}

// Wrap puts a hook round every HTTP request, inside those that were added before.
func (s *Set) Wrap(middleware func(http.Handler) http.Handler) {
	s.middleware = append(s.middleware, middleware)
}

func (s *Set) wrapped(handler http.Handler) http.Handler {
	for _, wrap := range slices.Backward(s.middleware) {
		handler = wrap(handler)
	}
	return handler
}

// Impersonation sets who may make RPC calls as another user.
func (s *Set) Impersonation(allowed func(*ipc.Call) bool) { s.mayImpersonate = allowed }

// Methods lists the RPC methods that are served.
func (s *Set) Methods() (names []string) {
	for _, p := range s.ports {
		for _, protocols := range p.protocols {
			for _, protocol := range protocols() {
				for name := range protocol.Methods {
					names = append(names, name)
				}
			}
		}
	}
	return names
}
