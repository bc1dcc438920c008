package config

import (
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

func (c *compiler) response(d *draft) {
	f, s := d.fields.sub("response", responseSection), d.scope.in("response").with(expr.RootBody)
	visibility := "public"
	if d.personal {
		visibility = "private"
	}
	d.Response = catalog.Response{
		Format:        catalog.BodyFormat(f.oneOf("format", "json", "json", "text", "empty")),
		Schema:        c.schema(f.get("schema"), "schema"),
		Private:       texts(f.list("private")),
		Items:         f.computed("items", s, "body.orders"),
		Show:          texts(f.list("show")),
		MaxItems:      f.integer("max_items", 20, 1, unbounded),
		MaxChars:      f.integer("max_chars", 3000, 1, unbounded),
		Present:       catalog.Presentation(f.oneOf("present", "raw", "raw", "explained", "both")),
		Instructions:  f.text("instructions", ""),
		OnlyRequester: f.oneOf("visibility", visibility, "private", "public") == "private",
		Error:         f.display("error", s),
		FailedWhen:    f.condition("failed_when", s),
	}
	for _, name := range f.list("private") {
		if strings.Contains(name.text, ".") {
			c.warn(name.position, "private takes field names, not paths: this hides only a field that is itself called %q", name.text)
		}
	}
	if d.Response.Present != catalog.Raw && c.out.PresentationModel == nil && c.out.RoutingModel == nil {
		c.warn(f.get("present").position, "no model is configured, so the result is shown raw")
	}
}

func (c *compiler) paginate(d *draft) {
	f, s := d.fields.sub("paginate", paginateSection), d.scope.in("paginate").with(expr.RootBody)
	if !f.present() {
		return
	}
	f.require("type")
	p := &catalog.Paginate{
		Type:     catalog.PageType(f.oneOf("type", "", "link", "url", "cursor", "page", "offset")),
		MaxPages: f.integer("max_pages", 10, 1, 1000),
		Items:    d.Response.Items,
	}
	if f.has("items") {
		p.Items = f.computed("items", s, "body.orders")
	}
	if param := f.scalar("param"); param != nil {
		c.checkQueryKey(param, d.Request.API)
	}
	unfit := "does not go with the type " + string(p.Type)
	switch p.Type {
	case catalog.PageByLink:
		f.forbid(unfit, "param", "start", "cursor", "url")
	case catalog.PageByURL:
		f.forbid(unfit, "param", "start", "cursor")
		f.require("url")
		p.URL = f.computed("url", s, "body.next")
	case catalog.PageByCursor:
		f.forbid(unfit, "start", "url")
		f.require("cursor")
		p.Param, p.Cursor = f.text("param", "cursor"), f.computed("cursor", s, "body.next_cursor")
	case catalog.PageByNumber:
		f.forbid(unfit, "cursor", "url")
		p.Param, p.Start = f.text("param", "page"), f.integer("start", 1, 0, unbounded)
	case catalog.PageByOffset:
		f.forbid(unfit, "cursor", "url")
		p.Param, p.Start = f.text("param", "offset"), f.integer("start", 0, 0, unbounded)
	}
	d.Paginate = p
}
