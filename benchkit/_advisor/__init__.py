"""The commands for people's own graphs: inspect, eval, predict, embed and export."""
