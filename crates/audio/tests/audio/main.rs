mod decoding;
mod mixing;
