package console

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed assets
var embedded embed.FS

func serveAssets() http.Handler {
	assets, _ := fs.Sub(embedded, "assets") // It fails only for a malformed name.
	return http.FileServerFS(assets)
}
