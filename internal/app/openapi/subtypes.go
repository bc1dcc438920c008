package openapi

import (
	"cmp"
	"slices"
	"strings"
)

// hasSubtypes marks a flat schema that has gained properties from its subtypes.
const hasSubtypes = "x-has-subtypes"

// withSubtypes is [reader.flat], and adds as optional the properties of the subtypes that a discriminator chooses among.
func (r *reader) withSubtypes(schema *node) *node {
	flat := r.flat(schema)
	if !flat.has("discriminator") || flat.has("anyOf") {
		return flat
	}
	own, shapes := flat.get("properties"), object()
	aside := reader{doc: r.doc} // A subtype that cannot be read costs only its own properties.
	for _, subtype := range aside.subtypes(schema) {
		for _, p := range aside.writable(aside.flat(subtype)) {
			if !own.has(p.name) && aside.readable(p.schema) {
				shapes.set(p.name, list(append(shapes.list(p.name), p.schema)...))
			}
		}
	}
	if aside.err != nil {
		r.note("dropped some properties of a subtype: %v", aside.err)
	}
	if shapes.empty() {
		return flat
	}
	added := object()
	for name, options := range shapes.all() {
		added.set(name, object().set("anyOf", options))
	}
	mergeKeyword(flat, "properties", added)
	return flat.set(hasSubtypes, flag(true))
}

// readable reports whether a schema's own references can be followed.
func (r *reader) readable(schema *node) bool {
	trial := reader{doc: r.doc}
	trial.flat(schema)
	r.err = cmp.Or(r.err, trial.err)
	return trial.err == nil
}

// subtypes are the schemas that a parent's own mapping names, and those that extend it, at any remove.
func (r *reader) subtypes(schema *node) []*node {
	parent := r.follow(schema)
	for range maxDepth { // Wrappers only add a description to a reference.
		if parts := parent.list("allOf"); len(parts) == 1 && !parent.has("properties") && !parent.has("discriminator") && !r.doc.isNamed(parent) {
			parent = r.follow(parts[0])
		}
	}
	found := []*node{parent}
	add := func(subtype *node) {
		if subtype != nil && !slices.Contains(found, subtype) {
			found = append(found, subtype)
		}
	}
	for _, part := range append([]*node{parent}, parent.list("allOf")...) {
		mapping := part.get("discriminator").get("mapping")
		for _, target := range mapping.all() {
			if named := r.doc.schemas().get(target.scalar); named != nil {
				add(r.follow(named))
			} else if strings.ContainsAny(target.scalar, "#/.") {
				reference := object().put("$ref", target.scalar)
				reference.file = mapping.file
				add(r.follow(reference))
			}
		}
	}
	for i := 0; i < len(found); i++ {
		for _, heir := range r.doc.heirsOf(found[i]) {
			add(heir)
		}
	}
	return found[1:]
}

func (d *document) schemas() *node {
	r := reader{doc: d}
	return r.follow(cmp.Or(d.get("definitions"), r.follow(d.get("components")).get("schemas")))
}

func (d *document) isNamed(schema *node) bool {
	for _, named := range d.schemas().all() {
		if named == schema {
			return true
		}
	}
	return false
}

func (d *document) heirsOf(parent *node) []*node {
	if d.heirs == nil {
		d.heirs = map[*node][]*node{}
		r := reader{doc: d} // A fault matters only to the operations that use the schema.
		for _, named := range d.schemas().all() {
			named = r.follow(named)
			for _, part := range named.list("allOf") {
				if extended := r.follow(part); extended != nil && isReference(part) {
					d.heirs[extended] = append(d.heirs[extended], named)
				}
			}
		}
	}
	return d.heirs[parent]
}
