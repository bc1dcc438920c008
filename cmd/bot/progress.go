package main

import (
	"fmt"
	"io"
	"time"
)

const redrawEvery = 100 * time.Millisecond

// progressLine counts cases on one line of a terminal. Without out, it shows nothing.
type progressLine struct {
	out   io.Writer
	drawn time.Time
	width int
}

func (p *progressLine) show(done, total int) {
	if p.out == nil || time.Since(p.drawn) < redrawEvery {
		return
	}
	line := fmt.Sprintf("%d of %s", done, count(total, "case"))
	p.drawn, p.width = time.Now(), len(line)
	fmt.Fprint(p.out, "\r", line)
}

// clear writes spaces, which a terminal without escape codes understands too.
func (p *progressLine) clear() {
	if p.width > 0 {
		fmt.Fprintf(p.out, "\r%*s\r", p.width, "")
	}
}
