"""What a collection keeps on disk: segments, the web DB and people's decisions."""
