def test_looking_up_a_folder_does_not_list_it(library, photos, monkeypatch):
    library.index(photos, "test-mean", workers=1)
    expected = library.item(photos / "03.png")
    monkeypatch.setattr(type(library.store), "files_under", None)

    assert library.look_up(str(photos / "03.png")) == expected
    assert [library.look_up(folder) for folder in (str(photos), f"{photos}/", "/")] == [None] * 3
