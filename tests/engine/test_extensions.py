from datetime import UTC, datetime

import pytest

from support import BASE, NS, dump, parse_xml, parts, snapshot, url_elements

NOW = datetime(2024, 5, 3, 12, tzinfo=UTC)


def test_a_video_with_every_field_is_valid_and_its_text_stays_text(tmp_path):
    video = {
        "thumbnail_url": "t.jpg",
        "title": "<b>&</b>\x00]]>" + "x" * 200,
        "description": "d" * 3000,
        "content_url": "/v.mp4?a&b",
        "player_url": "https://player.example/1",
        "duration": "90",
        "expiration_date": "2999-01-01",
        "rating": 4.5,
        "view_count": 12,
        "publication_date": "1 May 2024",
        "tags": [f"tag {number}" for number in range(40)],
        "family_friendly": "yes",
        "restriction": "deny de at",
        "requires_subscription": False,
        "uploader": "Team",
        "platform": "allow web tv",
        "live": False,
    }
    (warning,) = dump(tmp_path, [{"url": "/a/", "videos": [video, video | {"duration": 99_999}]}])
    assert "video has a bad 'duration'" in warning
    (element,) = url_elements(tmp_path / "out/sitemap.xml")[BASE + "a/"].findall("video:video", NS)
    values = {child.tag.rpartition("}")[2]: child.text for child in element}
    assert values["thumbnail_loc"] == BASE + "a/t.jpg"
    assert values["content_loc"] == BASE + "v.mp4?a&b"
    assert values["title"].startswith("<b>&</b> ]]>xx")
    assert (len(values["title"]), len(values["description"])) == (100, 2048)
    assert (values["tag"], values["restriction"], values["live"]) == ("tag 31", "DE AT", "no")


VIDEO = {"thumbnail_url": "t.jpg", "title": "t", "description": "d", "content_url": "v.mp4"}


def test_a_videos_url_must_be_text_and_its_tags_can_be_one_cell(tmp_path):
    videos = [VIDEO | {"content_url": ["v.mp4"]}, VIDEO | {"tags": "rye, spelt,"}]
    (warning,) = dump(tmp_path, [{"url": "/a", "videos": videos}])
    assert "bad 'content_url', which must be text" in warning
    element = url_elements(tmp_path / "out/sitemap.xml")[BASE + "a"]
    assert [tag.text for tag in element.iterfind(".//video:tag", NS)] == ["rye", "spelt"]


@pytest.mark.parametrize("separator", [",", ", ", "|", ";", " ", "\n"])
def test_a_cell_can_hold_several_images(tmp_path, separator):
    images = ["w_1,h_2/a.png", "b", BASE + "c.jpg"]
    assert dump(tmp_path, [{"url": "/", "images": separator.join(images)}]) == []
    found = url_elements(tmp_path / "out/sitemap.xml")[BASE].iterfind(".//image:loc", NS)
    assert [loc.text.removeprefix(BASE) for loc in found] == ["w_1,h_2/a.png", "b", "c.jpg"]


def test_at_most_1000_images(tmp_path):
    (warning,) = dump(tmp_path, [{"url": "/a", "images": [f"{n}.png" for n in range(1001)]}])
    assert "only the first 1,000 images" in warning
    assert len(url_elements(tmp_path / "out/sitemap.xml")[BASE + "a"]) == 1001


def story(name, date):
    news = {"publication": "Daily & Co", "date": date}
    return {
        "url": f"/{name}",
        "title": "A <story>",
        "lang": "zh-Hant",
        "news": news,
        "section": "news",
    }


def test_recent_news_has_files_of_its_own_which_go_when_empty(tmp_path):
    rows = [story(number, "2024-05-02T10:00:00Z") for number in range(1001)]
    rows += [story("old", "2024-05-01T11:00:00Z"), story("embargoed", "2024-05-09")]
    assert dump(tmp_path, rows, NOW) == []
    out = tmp_path / "out"
    assert parts(out / "sitemap.xml") == [
        "sitemap.news.xml",
        "sitemap-news.xml",
        "sitemap-news-2.xml",
    ]
    assert len(parse_xml(out / "sitemap-news.xml")) == 1000
    (last,) = parse_xml(out / "sitemap-news-2.xml")
    assert list(last.find("news:news", NS).itertext()) == [
        "Daily & Co",
        "zh-tw",
        "2024-05-02T10:00:00Z",
        "A <story>",
    ]
    assert b"news:" not in (out / "sitemap.news.xml").read_bytes()
    dump(tmp_path, rows, NOW.replace(month=6))
    assert list(snapshot(out)) == ["sitemap.xml"]


def test_a_bad_video_among_many_goes_alone_and_the_others_keep_their_pages(tmp_path):
    def videos(number):
        own = VIDEO | {"title": f"No. {number}", "content_url": "v.mp4"}
        return [own | {"duration": 0}] * (number == 70) + [own] * (number % 3)

    (warning,) = dump(tmp_path, [{"url": f"/{n}/", "videos": videos(n)} for n in range(90)])
    assert "row 71: video has a bad 'duration'" in warning
    elements = url_elements(tmp_path / "out/sitemap.xml")
    for n in range(90):
        assert [
            [video.findtext(f"video:{tag}", None, NS) for tag in ("title", "content_loc")]
            for video in elements[f"{BASE}{n}/"].iterfind("video:video", NS)
        ] == [[f"No. {n}", f"{BASE}{n}/v.mp4"]] * (n % 3)
