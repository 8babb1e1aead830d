"""What people read and see: text, typed moves, stories, scenes and their drawing. All of it is made from views."""
