"""Times bmod beside tuned CmdStan. docs/performance.md describes the method."""
