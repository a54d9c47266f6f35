//! A registry of tools, served over the Model Context Protocol.
