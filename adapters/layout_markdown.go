package adapters

import (
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/countersign-bot/countersign/adapters/internal/units"
)

var markdownParser = goldmark.New(goldmark.WithExtensions(extension.Strikethrough, extension.Table)).Parser()

// fromMarkdown reads CommonMark. A link becomes its text and its address, an image
// only its description, and HTML stays as it was written.
func fromMarkdown(markdown string) []Block {
	source := document(strings.ToValidUTF8(markdown, "\uFFFD"))
	return source.children(markdownParser.Parse(text.NewReader(source)), 0)
}

// document is the source that a parsed tree points into.
type document []byte

func (d document) children(parent ast.Node, depth int) []Block {
	var blocks []Block
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		blocks = append(blocks, d.blocks(node, depth)...)
	}
	return blocks
}

func (d document) blocks(node ast.Node, depth int) []Block {
	switch node := node.(type) {
	case *ast.Heading:
		line := Block{Spans: d.spans(node, Span{})}.Text()
		if units.Len(line) > headingLimit {
			return []Block{paragraph(line)}
		}
		return []Block{textBlock(BlockHeading, units.Line(line, headingLimit))}
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return []Block{textBlock(BlockCode, strings.TrimRight(string(node.Lines().Value(d)), "\n"))}
	case *ast.HTMLBlock:
		html := string(node.Lines().Value(d))
		if node.HasClosure() {
			html += string(node.ClosureLine.Value(d))
		}
		return []Block{paragraph(strings.TrimRight(html, "\n"))}
	case *ast.Blockquote:
		blocks := d.children(node, depth)
		for i := range blocks {
			if blocks[i].Kind == BlockParagraph {
				blocks[i].Kind = BlockQuote
			}
		}
		return blocks
	case *ast.List:
		return d.list(node, depth)
	case *extast.Table:
		return []Block{d.table(node)}
	case *ast.Paragraph, *ast.TextBlock:
		return []Block{{Kind: BlockParagraph, Spans: d.spans(node, Span{})}}
	}
	return nil
}

// list writes items as the lines of one paragraph, which only code and quotes interrupt.
func (d document) list(list *ast.List, depth int) []Block {
	var blocks []Block
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "• "
		if list.IsOrdered() {
			marker = strconv.Itoa(number) + ". "
			number++
		}
		content := d.children(item, depth+1)
		if len(content) == 0 || content[0].Kind != BlockParagraph {
			content = append([]Block{{Kind: BlockParagraph}}, content...)
		}
		content[0].Spans = append([]Span{{Text: strings.Repeat("    ", min(depth, 5)) + marker}}, content[0].Spans...)
		for _, block := range content {
			if last := len(blocks) - 1; last >= 0 && blocks[last].Kind == BlockParagraph && block.Kind == BlockParagraph {
				blocks[last].Spans = appendSpans(appendSpans(blocks[last].Spans, Span{Text: "\n"}), block.Spans...)
			} else {
				blocks = append(blocks, block)
			}
		}
	}
	return blocks
}

func (d document) table(table *extast.Table) Block {
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, Block{Spans: d.spans(cell, Span{})}.Text())
		}
		_, _ = columns.Write([]byte(strings.Join(cells, "\t") + "\n")) // A Builder never fails.
	}
	_ = columns.Flush()
	return textBlock(BlockCode, strings.TrimRight(out.String(), "\n"))
}

func (d document) spans(parent ast.Node, style Span) []Span {
	var spans []Span
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		spans = appendSpans(spans, d.inline(node, style)...)
	}
	return spans
}

func (d document) inline(node ast.Node, style Span) []Span {
	switch node := node.(type) {
	case *ast.Text:
		if style.Text = string(node.Value(d)); !node.IsRaw() {
			style.Text = unescaped(node.Value(d))
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			return []Span{style, {Text: "\n"}}
		}
		return []Span{style}
	case *ast.AutoLink:
		style.Text = string(node.Label(d))
		return []Span{style}
	case *ast.RawHTML:
		style.Text = string(node.Segments.Value(d))
		return []Span{style}
	case *ast.Link:
		label, address := d.spans(node, style), unescaped(node.Destination)
		if address == "" || address == (Block{Spans: label}).Text() {
			return label
		}
		return append(label, Span{Text: " (" + address + ")"})
	case *ast.CodeSpan:
		style.Code = true
	case *ast.Emphasis:
		style.Bold, style.Italic = style.Bold || node.Level == 2, style.Italic || node.Level == 1
	case *extast.Strikethrough:
		style.Strike = true
	}
	return d.spans(node, style)
}

func unescaped(source []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(source))))
}
