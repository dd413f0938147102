from nbclient import NotebookClient


def run_notebook(notebook, folder):
    """Run every cell in a new kernel, and return the outputs. None may be a warning."""
    place = {"metadata": {"path": folder}}
    NotebookClient(notebook, timeout=180, resources=place, shutdown_kernel="immediate").execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    return outputs
