"""Magic Rabbit: sort a row of hats and hidden rabbits in time, around the doves."""
