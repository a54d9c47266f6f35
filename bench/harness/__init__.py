"""What the benchmarks share: the peers' packages, timed processes, an MCP client and the tables."""
