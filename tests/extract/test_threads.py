import json

import pytest

from mcpsurfr.structure import sections
from tests.extract.pages import ENGLISH, main_text, paragraphs, read, site

A, B, C, D = ENGLISH[:4]
NESTED = {
    A: "Comment by ann",
    B: "Reply by bo to ann",
    C: "Reply by cy to bo",
    D: "Comment by di",
}
DEPTHS = [("ann", 0, A), ("bo", 1, B), ("cy", 2, C), ("di", 0, D)]


def speakers(html):
    """For each of our paragraphs, the name of the post that holds it."""
    blocks = read(html).blocks
    return {
        text: section.name
        for section in sections(blocks)
        if section.is_definition
        for block in blocks[section.body : section.end]
        for text in ENGLISH
        if text in block.text
    }


def nested(form):
    def post(who, text, replies=""):
        return form.format(who=who, text=text, replies=replies)

    return post("ann", A, post("bo", B, post("cy", C))) + post("di", D)


@pytest.mark.parametrize(
    "form",
    [
        '<div class="comment"><span class="author">{who}</span><p>{text}</p>{replies}</div>',
        '<li class="comment"><article class="comment-body"><footer><div class="comment-author">'
        '<b class="fn">{who}</b> <span>says:</span></div></footer><p>{text}</p></article>'
        '<ol class="children">{replies}</ol></li>',
        '<li><div class="comment"><a href="/~{who}">{who}</a><p>{text}</p></div>'
        "<ol>{replies}</ol></li>",
        '<div class="comment"><p>{text}</p><p>by <a href="/u/{who}">{who}</a></p></div>'
        '<div class="replies">{replies}</div>',
        '<div class="comment"><div>{who} · 3 hours ago</div><div>{text}</div>{replies}</div>',
        '<div class="comment"><b>{who}</b><p>{text}</p>{replies}</div>',
        '<details class="comment"><summary><a href="/user/{who}">{who}</a></summary>'
        "<p>{text}</p>{replies}</details>",
        '<x-comment author="{who}"><div><p>{text}</p></div>{replies}</x-comment>',
        '<div itemscope itemtype="https://schema.org/Comment"><div itemprop="author">'
        '<meta itemprop="name" content="{who}"></div><p itemprop="text">{text}</p>{replies}</div>',
    ],
)
def test_a_nested_reply_says_whom_it_answers(form):
    assert speakers(site(nested(form))) == NESTED


@pytest.mark.parametrize(
    "form",
    [
        '<div class="comment" style="margin-left: {pixels}px">{byline}<p>{text}</p></div>',
        '<div class="comment depth-{depth}">{byline}<p>{text}</p></div>',
        '<div data-depth="{depth}"><div class="comment">{byline}<p>{text}</p></div></div>',
        '<table><tr class="comment"><td><table><tr><td><img height=1 width={pixels}></td>'
        "<td><div>{byline}</div><div>{text}</div></td></tr></table></td></tr></table>",
    ],
)
def test_a_thread_may_be_nested_only_by_indentation(form):
    html = "".join(
        form.format(
            depth=depth, pixels=40 * depth, text=text, byline=f'<a href="user?id={who}">{who}</a>'
        )
        for who, depth, text in DEPTHS
    )
    assert speakers(site(html)) == NESTED


def test_boxes_with_no_name_are_posts_if_they_nest():
    html = nested('<li><span class="author">{who}</span><p>{text}</p><ul>{replies}</ul></li>')
    assert speakers(site(html)) == NESTED | {A: "Post by ann", D: "Post by di"}


def test_a_reply_may_link_to_its_parent():
    link = '<a class="reply-to" href="#post-0">in reply to ann</a>'
    html = "".join(
        f'<div class="post" id="post-{n}"><a class="username">{who}</a>{link * (n == 2)}'
        f"<p>{text}</p></div>"
        for n, (who, _, text) in enumerate(DEPTHS[:3])
    )
    assert speakers(site(html)) == {A: "Post by ann", B: "Post by bo", C: "Reply by cy to ann"}


def test_a_reply_may_name_its_parent():
    html = "".join(
        f'<div class="comment" id="comment-{n}" data-parent-id="{parent}">'
        f'<b class="username">{who}</b><p>{text}</p></div>'
        for n, ((who, _, text), parent) in enumerate(zip(DEPTHS, "0120", strict=True), 1)
    )
    assert speakers(site(html)) == NESTED


QUESTION = {
    A: "Question by ann",
    B: "Accepted answer by bo",
    C: "Comment by cy on the accepted answer by bo",
    D: "Answer by di",
}


def test_a_question_its_answers_and_their_comments_are_told_apart():
    def post(kind, who, text, inside="", role=""):
        return (
            f'<div itemprop="{role}" itemscope itemtype="https://schema.org/{kind}">'
            f'<p itemprop="text">{text}</p><div>edited by <a href="/users/9">ed</a></div>'
            f'<div itemprop="author"><span itemprop="name">{who}</span> 12k</div>{inside}</div>'
        )

    accepted = post("Answer", "bo", B, post("Comment", "cy", C), "acceptedAnswer")
    answers = f"<h2>2 answers</h2>{accepted}{post('Answer', 'di', D)}"
    assert speakers(site(post("Question", "ann", A, answers))) == QUESTION


def test_classes_tell_them_apart_too():
    def post(names, who, text, inside=""):
        return f'<div class="{names}"><p>{text}</p><a class="user">{who}</a>{inside}</div>'

    accepted = post("answer accepted", "bo", B, post("comment", "cy", C))
    assert (
        speakers(site(post("question", "ann", A) + accepted + post("answer", "di", D))) == QUESTION
    )


@pytest.mark.parametrize("body", [paragraphs([A, B, C, D]), ""], ids=["in the page", "alone"])
def test_json_ld_tells_them_apart_too(body):
    def post(kind, who, text, **more):
        return {"@type": kind, "author": {"name": who}, "text": f"<p>{text}</p>", **more}

    accepted = post("Answer", "bo", B, comment=[post("Comment", "cy", C)])
    question = post(
        "Question", "ann", A, acceptedAnswer=accepted, suggestedAnswer=[post("Answer", "di", D)]
    )
    data = json.dumps({"@type": "QAPage", "mainEntity": question})
    assert speakers(site(body, f'<script type="application/ld+json">{data}</script>')) == QUESTION


def test_a_forum_s_posts_answer_no_one_and_quoted_names_are_not_their_authors():
    html = "".join(
        f'<div class="post"><h3><a href="#p{n}">Re: Tides</a></h3><div class="content">'
        f'<blockquote><cite><a class="username">zed</a> wrote:</cite>Why?</blockquote>{text}</div>'
        f'<dl><dt><a class="username">{who}</a><dd>Posts: 12</dl></div>'
        for n, (who, _, text) in enumerate(DEPTHS)
    )
    assert speakers(site(html)) == {text: f"Post by {who}" for who, _, text in DEPTHS}


def test_a_post_that_names_no_one_gets_no_one_s_name():
    def post(byline, text, inside=""):
        return f'<div class="comment">{byline}<p>{text}</p>{inside}</div>'

    mention = f'Ask <a href="/u/zed">zed</a> about it. {B}'
    html = post("<b class=author>ann</b>", A, post("", mention, post("<b class=author>cy</b>", C)))
    assert speakers(site(html)) == {A: "Comment by ann", B: "Reply to ann", C: "Reply by cy"}


def test_a_post_is_written_once_under_its_label_with_its_anchor():
    html = "".join(
        f'<div class="comment" id="c-{who}"><h4 class="author">{who}</h4><p>{text}</p></div>'
        for who, _, text in DEPTHS
    )
    assert f"Comment by bo\n: {B}\n\nComment by cy\n: {C}" in main_text(site(html))
    assert [b.anchors for b in read(site(html)).blocks if b.text == "Comment by bo"] == [("c-bo",)]


@pytest.mark.parametrize(
    "form",
    [
        '<article class="post"><h2><a href="/{n}">T</a></h2><a rel="author">ann</a>{}</article>',
        '<div class="post-card"><b class="author">ann</b><h3><a href="/{n}">T</a></h3>{}</div>',
        '<div class="comment"><b>Note</b>{}</div>',
        '<div class="product"><span class="author">ann</span>{}</div>',
        '<div class="testimonial"><div class="message">{}<cite>ann</cite></div></div>',
        '<div itemscope itemtype="https://schema.org/Question"><h3>Why {n}?</h3>'
        '<div itemprop="acceptedAnswer" itemtype="https://schema.org/Answer">{}</div></div>',
    ],
)
def test_cards_products_and_a_site_s_own_questions_are_not_posts(form):
    html = "".join(form.format(f"<p>{text}</p>", n=n) for n, text in enumerate(ENGLISH))
    assert speakers(site(html)) == {}


def test_an_article_is_not_a_post_but_its_comments_are():
    html = (
        f'<div class="post"><a rel="author">ann</a>{paragraphs([A, B, C])}</div>'
        f'<div class="comment"><cite>bo</cite><p>{D}</p></div>'
    )
    assert speakers(site(html)) == {D: "Comment by bo"}
