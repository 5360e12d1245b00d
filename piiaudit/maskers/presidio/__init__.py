"""The `presidio` masker: Microsoft Presidio's analyzer."""
