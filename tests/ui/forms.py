"""Filling in the app's forms without a browser."""


def save_text(app, key, text):
    """Put a text into a field that has a Save button, which is opened first if need be."""
    if any(button.key == f"{key}.edit" for button in app.button):
        app.button(key=f"{key}.edit").click().run()
    app.text_area(key=key).set_value(text)
    return app.button(key=f"{key}.save").click().run()
