package config

// The limits on a configuration. Those on size are for all of its files together.
const (
	maxBytes          = 16 << 20
	maxValues         = 1_500_000
	maxExpandedBytes  = 32 << 20
	maxExpandedValues = 2_000_000
	maxKeyBytes       = 1024
	maxTools          = 10_000
	maxDepth          = 100
	maxLookupDepth    = 10
	maxProblems       = 1000
	maxMessageChars   = 1000
)

// size measures values with every alias expanded. Keys count as values.
type size struct{ values, bytes int32 }

func (s *size) add(other size) { s.values, s.bytes = s.values+other.values, s.bytes+other.bytes }

// grow counts more of the configuration.
func (c *compiler) grow(at position, by size) {
	if c.expanded.add(by); c.expanded.bytes > maxExpandedBytes {
		c.stop(at, "with its aliases expanded, the configuration is larger than %d MB", maxExpandedBytes>>20)
	} else if c.expanded.values > maxExpandedValues {
		c.stop(at, "with its aliases expanded, the configuration has more than %d values", maxExpandedValues)
	}
}

// stopped unwinds the compiler to [catchStop].
type stopped struct{}

// stop reports a limit that was passed, and does not return.
func (c *compiler) stop(at position, format string, args ...any) {
	c.problems = append(c.problems, newProblem(at, format, args...))
	panic(stopped{})
}

func catchStop() {
	if cause := recover(); cause != nil && cause != (stopped{}) {
		panic(cause)
	}
}
