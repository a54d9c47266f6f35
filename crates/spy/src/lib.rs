//! Python as ScratchPy Studio blocks.
