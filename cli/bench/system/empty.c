/* What the exec and shell rows run. /bin/true would not do: on some systems it is a large program.
 */
int main(void)
{
    return 0;
}
