"""An LSTM over each user's visits. TensorFlow trains it, and NumPy scores with it."""
