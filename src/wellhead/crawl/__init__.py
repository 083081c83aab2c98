"""The crawling half: one owner that writes, and stateless workers that fetch and read."""
