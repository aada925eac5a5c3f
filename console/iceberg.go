package console

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/ebbdb/ebb/server"
)

// catalogCall answers one request to the Iceberg REST catalog, with a value for JSON or a *catalogError.
type catalogCall func(*http.Request, server.IcebergCatalog) (any, error)

// catalogError is the protocol's ErrorModel.
type catalogError struct {
	Code    int    `json:"code"`
	Type    string `json:"type"`
	Message string `json:"message"`
}

func (e *catalogError) Error() string { return e.Message }

// catalogEndpoints are all that clients are told they may call.
var catalogEndpoints = []string{
	"GET /v1/{prefix}/namespaces", "GET /v1/{prefix}/namespaces/{namespace}", "HEAD /v1/{prefix}/namespaces/{namespace}",
	"GET /v1/{prefix}/namespaces/{namespace}/tables",
	"GET /v1/{prefix}/namespaces/{namespace}/tables/{table}", "HEAD /v1/{prefix}/namespaces/{namespace}/tables/{table}",
}

func (s *Service) routeCatalog(mux *http.ServeMux) {
	mux.HandleFunc("POST /v1/oauth/tokens", s.issueToken)
	for pattern, call := range map[string]catalogCall{
		"GET /v1/config":                                catalogConfig,
		"GET /v1/namespaces":                            listNamespaces,
		"GET /v1/namespaces/{namespace}":                loadNamespace,
		"GET /v1/namespaces/{namespace}/tables":         listTables,
		"GET /v1/namespaces/{namespace}/tables/{table}": loadTable,
		// Clients from before the list of endpoints call these three regardless.
		"GET /v1/namespaces/{namespace}/views":                   listViews,
		"GET /v1/namespaces/{namespace}/views/{view}":            loadView,
		"POST /v1/namespaces/{namespace}/tables/{table}/metrics": ignoreReport,
		"GET /v1/":    unknownCall,
		"POST /v1/":   refuseChange,
		"DELETE /v1/": refuseChange,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serveCatalog(w, r, call) })
	}
}

func (s *Service) serveCatalog(w http.ResponseWriter, r *http.Request, call catalogCall) {
	var answer any
	_, catalog, err := s.catalogLogin(r)
	if err != nil {
		w.Header().Set("WWW-Authenticate", `Bearer realm="Ebb"`)
		err = &catalogError{refusalStatus(w, err), "NotAuthorizedException", err.Error()}
	} else {
		answer, err = call(r, catalog)
	}
	refusal, ok := errors.AsType[*catalogError](err)
	if err != nil && !ok {
		s.database.Log().Error("the Iceberg catalog could not read a table's metadata", "error", err)
		refusal = &catalogError{http.StatusServiceUnavailable, "ServiceUnavailableException", "the table's metadata cannot be read; see the server's log"}
	}
	switch {
	case refusal != nil:
		writeJSON(w, refusal.Code, map[string]any{"error": refusal})
	case answer == nil || r.Method == http.MethodHead:
		w.WriteHeader(http.StatusNoContent)
	default:
		writeJSON(w, http.StatusOK, answer)
	}
}

func catalogConfig(*http.Request, server.IcebergCatalog) (any, error) {
	return map[string]any{"defaults": struct{}{}, "overrides": struct{}{}, "endpoints": catalogEndpoints}, nil
}

func tablesIn(c server.IcebergCatalog, namespace string) ([]string, error) {
	tables, err := c.Tables(namespace)
	if err != nil {
		return nil, &catalogError{http.StatusNotFound, "NoSuchNamespaceException", fmt.Sprintf("there is no database %q", namespace)}
	}
	return tables, nil
}

// listNamespaces lists databases, which have no namespaces inside.
func listNamespaces(r *http.Request, c server.IcebergCatalog) (_ any, err error) {
	namespaces := [][]string{}
	if parent := r.URL.Query().Get("parent"); parent != "" {
		_, err = tablesIn(c, parent)
	} else {
		for _, name := range c.Databases() {
			namespaces = append(namespaces, []string{name})
		}
	}
	return map[string]any{"namespaces": namespaces}, err
}

func loadNamespace(r *http.Request, c server.IcebergCatalog) (any, error) {
	_, err := tablesIn(c, r.PathValue("namespace"))
	return map[string]any{"namespace": []string{r.PathValue("namespace")}, "properties": struct{}{}}, err
}

func listTables(r *http.Request, c server.IcebergCatalog) (any, error) {
	tables, err := tablesIn(c, r.PathValue("namespace"))
	return identifiers(r, tables), err
}

func listViews(r *http.Request, c server.IcebergCatalog) (any, error) {
	_, err := tablesIn(c, r.PathValue("namespace"))
	return identifiers(r, nil), err
}

func identifiers(r *http.Request, names []string) any {
	list := make([]map[string]any, len(names))
	for i, name := range names {
		list[i] = map[string]any{"namespace": []string{r.PathValue("namespace")}, "name": name}
	}
	return map[string]any{"identifiers": list}
}

func loadTable(r *http.Request, c server.IcebergCatalog) (any, error) {
	table, err := c.Load(r.Context(), r.PathValue("namespace"), r.PathValue("table"))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &catalogError{http.StatusNotFound, "NoSuchTableException",
			fmt.Sprintf("no table %q of %q is published as Iceberg", r.PathValue("table"), r.PathValue("namespace"))}
	case errors.Is(err, server.ErrNoSelect):
		return nil, &catalogError{http.StatusForbidden, "ForbiddenException", err.Error()}
	}
	return table, err
}

func loadView(*http.Request, server.IcebergCatalog) (any, error) {
	return nil, &catalogError{http.StatusNotFound, "NoSuchViewException", "views are not published"}
}

func ignoreReport(*http.Request, server.IcebergCatalog) (any, error) { return nil, nil }

func unknownCall(*http.Request, server.IcebergCatalog) (any, error) {
	return nil, &catalogError{http.StatusNotFound, "NotFoundException", "the catalog has no such endpoint"}
}

func refuseChange(*http.Request, server.IcebergCatalog) (any, error) {
	return nil, &catalogError{http.StatusForbidden, "ForbiddenException", "the catalog is read-only; change tables through Ebb's SQL"}
}
