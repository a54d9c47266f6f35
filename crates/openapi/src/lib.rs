//! MCP tools generated from an OpenAPI file.
