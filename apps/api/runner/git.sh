# --- --git: the commit, its branch and its merge base, from git and from GitHub's and GitLab's variables.

# A shallow checkout is deepened to each of these in turn, until it holds the merge base.
FETCH_DEPTHS='50 500 5000'

in_git() { GIT_TERMINAL_PROMPT=0 git -C "$git_dir" "$@" </dev/null; }
commit_of() { in_git rev-parse --quiet --verify "$1^{commit}" 2>/dev/null; }
is_shallow() { [ "$(in_git rev-parse --is-shallow-repository)" = true ]; }

# Fetches $2 from origin: $1 commits deep into a shallow checkout, and whole into any other.
fetch() {
    if is_shallow; then set -- "--depth=$1" origin "$2"; else set -- origin "$2"; fi
    in_git fetch --quiet --no-tags --no-recurse-submodules "$@" 2>/dev/null
}

date_of() {
    case $1 in '' | -*) return ;; esac
    commit_of "$1" >/dev/null || fetch 1 "$1"
    in_git log -1 --no-show-signature --format=%cI "$1" -- 2>/dev/null
}

need_repository() {
    command -v git >/dev/null || die "git is not installed"
    in_git rev-parse --git-dir >/dev/null || die "$git_dir is not a git checkout. Give one with --git DIR"
    head=$(commit_of HEAD) || die "$git_dir has no commit"
}

read_git() {
    [ -n "$git_dir" ] || return 0
    need_repository
    [ -z "$(in_git status --porcelain --untracked-files=no)" ] ||
        say "Warning: $git_dir has uncommitted changes, yet the results are filed under its commit."
    commit=$head branch=$(in_git symbolic-ref --quiet HEAD) base='' target=''
    branch=${branch#refs/heads/}
    read_branch_settings
    read_ci_variables
    if is_pull_request; then
        read_pull_request
    elif [ -z "$branch" ] && [ "$head" = "${ci_commit:-$head}" ]; then
        branch=$ci_branch
    fi
    # What -F gives wins, and the rest follows from it.
    commit=$(field_or commit "$commit") branch=$(field_or branch "$branch")
    target=$(field_or base_branch "$target") base=$(field_or base_commit "$base")
    [ -n "$branch" ] || name_detached_head
    if has_history "$branch"; then base='' target=''; else find_base; fi
    default_field commit "$commit"
    default_field committed_at "$(date_of "$commit")"
    default_field branch "$branch"
    default_field base_commit "$base"
    default_field base_committed_at "$(date_of "$base")"
    # The site knows its main branch, whatever git calls it.
    [ "$target" = "$main_branch" ] || default_field base_branch "$target"
}

# Which branches have a history. If the site is down or names no main branch, the checkout has to tell.
read_branch_settings() {
    settings_known=no main_is_named=no main_branch='' tracked=''
    if [ "$(request --max-time 20 --url "$project_url" 2>/dev/null)" = 200 ]; then
        settings_known=yes main_branch=$(strings_of main_branch) tracked=$(list_of tracked_branches)
    fi
    [ -z "$main_branch" ] || { main_is_named=yes && return; }
    remote_head=$(in_git symbolic-ref --quiet refs/remotes/origin/HEAD)
    for name in "${remote_head#refs/remotes/origin/}" main master; do
        if [ -n "$name" ] && [ -n "$(tips_of "$name")" ]; then main_branch=$name && return; fi
    done
    main_branch=${CI_DEFAULT_BRANCH:-}
}

has_history() {
    case $1 in "$main_branch") return ;; main | master) [ "$main_is_named" = yes ] || return 0 ;; esac
    while IFS= read -r pattern; do
        # shellcheck disable=SC2254 # It is meant as a pattern.
        case $1 in $pattern) return 0 ;; esac
    done <<END
$tracked
END
    return 1
}

tips_of() { commit_of "refs/remotes/origin/$1"; commit_of "refs/heads/$1"; }

# pull_head and pull_base are set where the checkout is a trial merge, or the service knows the merge base.
read_ci_variables() {
    pull_head='' pull_base=''
    if [ -n "${CI_COMMIT_SHA:-}${CI_COMMIT_BRANCH:-}${CI_MERGE_REQUEST_SOURCE_BRANCH_NAME:-}" ]; then
        ci_commit=${CI_COMMIT_SHA:-} ci_branch=${CI_COMMIT_BRANCH:-}
        [ -n "$ci_branch${CI_COMMIT_TAG:-}" ] || ci_branch=${CI_COMMIT_REF_NAME:-}
        ci_repository=${CI_PROJECT_PATH:-} ci_folder=${CI_PROJECT_DIR:-.}
        pull_number=${CI_MERGE_REQUEST_IID:-} pull_branch=${CI_MERGE_REQUEST_SOURCE_BRANCH_NAME:-}
        pull_target=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-}
        if [ "$head" = "${ci_commit:-$head}" ]; then
            pull_head=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-}
            pull_base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
        fi
        return
    fi
    ci_commit=${GITHUB_SHA:-} ci_branch=${GITHUB_REF_NAME:-}
    ci_repository=${GITHUB_REPOSITORY:-} ci_folder=${GITHUB_WORKSPACE:-.}
    pull_number='' pull_branch=${GITHUB_HEAD_REF:-} pull_target=${GITHUB_BASE_REF:-}
    case ${GITHUB_REF:-} in
    refs/heads/*) ci_branch=${GITHUB_REF#refs/heads/} ;;
    refs/tags/*) ci_branch= ;;
    refs/pull/*/merge)
        pull_number=${GITHUB_REF#refs/pull/} && pull_number=${pull_number%/merge}
        # The commit itself names its parents, even where a shallow checkout lacks them.
        parents=$(in_git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
        if [ "$head" = "$ci_commit" ] && [ "${parents#*"$NEWLINE"}" != "$parents" ]; then
            pull_base=${parents%%"$NEWLINE"*} pull_head=${parents##*"$NEWLINE"}
        fi
        ;;
    esac
}

# A job may measure another repository than its own, of which its variables say nothing.
is_pull_request() {
    [ -n "$pull_branch" ] || return 1
    [ "$head" != "${ci_commit:-$head}" ] || return 0
    [ "$(in_git rev-parse --show-toplevel)" != "$(git -C "$ci_folder" rev-parse --show-toplevel 2>/dev/null)" ] || return 0
    case $(in_git config remote.origin.url) in *[/:]"$ci_repository" | *[/:]"$ci_repository".git) ;; *) return 1 ;; esac
}

# A trial merge holds all of its target, so that is its base. Its results belong to the pull request's head.
read_pull_request() {
    commit=${pull_head:-$head} base=$pull_base target=$pull_target branch=$pull_branch
    # A pull request from someone's `main` must not join the history of the real one.
    if [ "$settings_known" = no ] || [ "$branch" = "$target" ] || has_history "$branch"; then
        branch=pull/${pull_number:+$pull_number/}$branch
    fi
}

# A run with no branch would count as one of the main branch, whatever its commit.
name_detached_head() {
    holders=$(in_git for-each-ref --contains "$head" --sort=committerdate --format='%(refname)' refs/heads refs/remotes |
        sed '/\/HEAD$/d; s|^refs/heads/||; s|^refs/remotes/[^/]*/||')
    for name in "$main_branch" $holders; do
        case $NEWLINE$holders$NEWLINE in *"$NEWLINE$name$NEWLINE"*) ;; *) continue ;; esac
        if [ -n "$name" ] && has_history "$name"; then branch=$name && return; fi
    done
    branch=${holders%%"$NEWLINE"*}
    [ -z "$branch" ] || return 0
    branch=detached
    say "Warning: no branch holds this commit, so its branch is \"$branch\". If it has one, send -F branch=NAME."
}

default_of_origin() {
    in_git ls-remote --symref origin HEAD 2>/dev/null | sed -n 's|^ref: refs/heads/\([^[:space:]]*\).*|\1|p'
}

find_base() {
    main_branch=${main_branch:-$(default_of_origin)}
    target=${target:-$main_branch}
    [ "$target" != "$branch" ] || { target='' && return; }
    [ -z "$base" ] && [ -n "$target" ] || return 0
    base=$(merge_base) && return
    for depth in $FETCH_DEPTHS; do
        fetch "$depth" "+refs/heads/$target:refs/remotes/origin/$target" || break
        if is_shallow; then fetch "$depth" "$head"; fi
        base=$(merge_base) && return
        is_shallow || break
    done
    say "Warning: no merge base with $target was found, so the run is judged against that branch as it is now."
}

merge_base() {
    tips=$(tips_of "$target")
    # shellcheck disable=SC2086 # One or two hashes.
    [ -n "$tips" ] && in_git merge-base "$head" $tips
}
