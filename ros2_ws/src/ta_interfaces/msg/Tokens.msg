# What a sensor encoder makes of one camera view. ta_core.tokens names the columns.

Scene scene           # The tracks of the same moment. Rows follow their order.
string encoder        # Identifies the encoder's weights.
string fault          # If not empty, why there are no tokens.
uint32 width
float32[] vectors     # (tokens, width): one for each object, or for each part of the image.
float32[] properties  # (objects, properties) probabilities. Empty if it finds no objects.
float32[] relations   # (objects, objects, relations) probabilities.
