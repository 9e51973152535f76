"""The acts of the short cut. Each lays itself out in a frame of any shape."""
