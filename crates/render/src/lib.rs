//! Scratch's stage without a GPU: costumes, effects, pen, collision and frames.
